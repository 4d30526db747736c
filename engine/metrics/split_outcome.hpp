#pragma once

#include <foldspan/model.hpp>

#include <string>
#include <vector>

namespace foldspan::metrics {

struct ConfusionCell {
    Index truth = 0;
    Index predicted = 0;
    Index count = 0;
};

/// The predictions of one split.
struct HeldOut {
    std::vector<Index> rows;
    std::vector<double> predicted;  ///< A value or a class index for each row.
    std::vector<double> outputs;    ///< Row-major: all that the model wrote.
};

/// All that is kept of one model on one split. Journals and MPI carry these as they are.
struct SplitOutcome {
    std::string failure;   ///< Why the fit failed; if set, there are no records or predictions.
    Index train_rows = 0;  ///< Counting copies.
    Index redraws = 0;
    std::vector<double> record;        ///< The sums that every metric is made from; see Scorer.
    std::vector<double> train_record;  ///< With train scores.
    std::vector<ConfusionCell> confusion;
    Notes notes;
    HeldOut held_out;  ///< Emptied by the caller unless it is to be kept or written.
};

}  // namespace foldspan::metrics
