#pragma once

#include <foldspan/evaluate.hpp>
#include <foldspan/predict.hpp>
#include <foldspan/read.hpp>

#include <iosfwd>

// The command line's CSV files. The caller checks the stream.
namespace foldspan {

/// A callback for `on_predictions` that writes a file for read_predictions(), which reads all of it but the column
/// `set`. It borrows `out`, and is good for one run.
FOLDSPAN_API std::function<void(const SplitPredictions&)> predictions_writer(std::ostream& out);

/// The splits that evaluate() would use, as read_splits() reads them. A plan that is refused writes nothing.
FOLDSPAN_API void write_splits(std::ostream& out, const Dataset& data, const Plan& plan, std::uint64_t seed);

/// What predict() gave for `rows`, or by_group() for their ids.
FOLDSPAN_API void write_predicted_rows(std::ostream& out, const NewRows& rows, const PredictedRows& predicted);

}  // namespace foldspan
