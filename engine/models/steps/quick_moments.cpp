#include "models/steps/quick_moments.hpp"

#include <numeric>

namespace foldspan::models {

ColumnMoments moments_of_rows(const kernels::Algebra& algebra, kernels::Selection rows, std::span<const Index> counts) {
    const std::vector<double> weights(counts.begin(), counts.end());
    const double total = std::reduce(weights.begin(), weights.end());
    // Measured from one of the rows, a variance keeps all but log10(rows) of its digits.
    rows.centre = rows[0];
    rows.weights = weights.data();
    ColumnMoments moments{std::vector<double>(rows.cols), std::vector<double>(rows.cols)};
    algebra.add_rows(rows, moments.means.data(), moments.variances.data());
    for (std::size_t col = 0; col < rows.cols; ++col) {
        const double shift = moments.means[col] / total;
        moments.means[col] = rows.centre[col] + shift;
        moments.variances[col] = std::max(moments.variances[col] / total - shift * shift, 0.0);
    }
    return moments;
}

ColumnMoments training_moments(const Training& training, const Context& context) {
    if (training.features.rows > 0) {
        ColumnMoments moments = moments_of_rows(kernels::Algebra(context.cpu),
                                                kernels::centred(training.features, nullptr), training.counts);
        if (std::ranges::none_of(moments.means, [](double mean) { return std::isnan(mean); })) {
            return moments;
        }
    }
    return column_moments(training.features, training.counts);
}

}  // namespace foldspan::models
