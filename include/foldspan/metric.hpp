#pragma once

#include <foldspan/export.hpp>
#include <foldspan/matrix.hpp>

#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>

namespace foldspan {

/// A number that does not exist; null in JSON.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// What a model writes for each row.
enum class Output {
    values,         ///< One column: a number, or for another tool's predictions a bare class index.
    quantiles,      ///< Three columns: the prediction, then the low and high end of its interval.
    scores,         ///< One column a class. The largest wins, and the first of equals.
    probabilities,  ///< As scores, summing to 1.
    /// As scores, then one more column a class: 1 if it is in the row's prediction set, else 0.
    scores_and_sets,
    probabilities_and_sets,  ///< Likewise.
};

/// The number of columns that `output` takes.
constexpr std::size_t output_width(Output output, std::size_t classes) {
    if (output == Output::values) {
        return 1;
    }
    if (output == Output::quantiles) {
        return 3;
    }
    return output == Output::scores || output == Output::probabilities ? classes : 2 * classes;
}

/// Predictions beside the truth, one entry a row. Borrowed.
struct Scored {
    std::span<const double> truth{};      ///< Values, or class indices.
    std::span<const double> predicted{};  ///< Likewise.
    Rows outputs{};                       ///< All that the model wrote.
    Output output = Output::values;
    std::size_t classes = 0;  ///< 0 for regression.
    /// For two classes: the one that precision, recall and F1 are about. Left out, it is class 0, while a Dataset picks
    /// class 1 or the rarer one. Copy Observations::positive to score as a run does.
    std::size_t positive = 0;
    /// Each row's place in the Dataset, as in Labels; for score(), among the table's rows by rising `row`. A resample
    /// may name a row twice.
    std::span<const Index> rows{};
    std::span<const double> weights{};  ///< Empty where rows count alike. Only their ratios have a meaning.

    [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

enum class Better { higher, lower, nearer_zero, nearer_one };

/// `score` is called from many threads, and returns NaN where the metric is undefined.
struct Metric {
    std::string name{};
    Better better = Better::higher;
    std::function<double(const Scored&)> score{};
    bool uses_weights = false;  ///< It reads Scored::weights. If not, data with weights is refused.
};

/// The score on inner folds at each value of a tuned parameter. Where several are tuned, the others are at their best.
struct TuningCurve {
    std::vector<double> values{};       ///< The simplest first.
    std::vector<std::string> labels{};  ///< If the values are no numbers. `values` then counts from 0.
    std::vector<double> mean{};
    std::vector<double> se{};  ///< The standard error of a mean over the inner folds.
    std::vector<double>
        folds{};  ///< Only after a race: the inner folds that each value lasted, which those two are over.
};

/// A built-in metric. An unknown name throws Error, which lists the valid ones.
FOLDSPAN_API Metric metric(std::string_view name);

}  // namespace foldspan
