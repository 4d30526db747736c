#pragma once

#include "metrics/record.hpp"

#include <foldspan/model.hpp>
#include <foldspan/result.hpp>

#include <string>
#include <vector>

namespace foldspan::metrics {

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

/// All that is kept of one model on one of many problems.
struct ProblemLine {
    std::vector<MetricResult> metrics{};  ///< Without the scores of single splits.
    std::size_t failed_splits = 0;
    std::string choices{};
    std::vector<std::string> warnings{};
    std::vector<double> permuted{};  ///< The main metric on the true target, and then on each permutation.
    /// For a scan: the main metric on resamples of the units, and on the units that each leaves out.
    std::vector<double> in_bag{};
    std::vector<double> out_of_bag{};
};

/// All that is kept of one model on one split. Journals and MPI carry these as they are.
struct SplitOutcome {
    std::string failure;   ///< Why the fit failed; if set, only a permutation has a record.
    Index train_rows = 0;  ///< Counting copies.
    Index redraws = 0;
    Index weighted_rows = 0;           ///< With weights: how many were tested, which the record then does not say.
    std::vector<double> record;        ///< The sums that every metric is made from; see Scorer.
    std::vector<double> train_record;  ///< With train scores.
    std::vector<double> whole_record;  ///< For the optimism: that of all rows, each once.
    std::vector<ConfusionCell> confusion;
    Notes notes;
    HeldOut held_out;  ///< Emptied by the caller unless it is to be kept or written.
    /// At most one, of the fit on all rows. It has no intervals or names of rows yet, and counts rows as the run does.
    std::vector<Explanation> explanation;
    Refit refit;
    /// In a run of several problems, an outcome holds one of these two, and besides at most a failure.
    std::vector<SplitOutcome> parts;  ///< Each problem's outcome of this split.
    std::vector<ProblemLine> line;    ///< At most one, of all splits of a problem.
};

}  // namespace foldspan::metrics
