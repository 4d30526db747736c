#pragma once

#include <foldspan/model.hpp>

#include <foldspan/explanation.hpp>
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

/// What one refit adds to an explanation.
struct Refit {
    std::vector<double> weights;  ///< See weights_in().
    std::vector<Index> rows;      ///< Held out.
    std::vector<Index> donors;    ///< For each, the held-out row of another unit that lends it its bands.
    std::vector<double> rises;    ///< For each row and band: how much the loss rises with the donor's.
};

/// All that is kept of one model on one split. Journals and MPI carry these as they are.
struct SplitOutcome {
    std::string failure;   ///< Why the fit failed; if set, only a permutation has a record.
    Index train_rows = 0;  ///< Counting copies.
    Index redraws = 0;
    std::vector<double> record;        ///< The sums that every metric is made from; see Scorer.
    std::vector<double> train_record;  ///< With train scores.
    std::vector<ConfusionCell> confusion;
    Notes notes;
    HeldOut held_out;  ///< Emptied by the caller unless it is to be kept or written.
    /// At most one, of the fit on all rows. It has no intervals or names of rows yet, and counts rows as the run does.
    std::vector<Explanation> explanation;
    Refit refit;
};

}  // namespace foldspan::metrics
