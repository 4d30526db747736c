#include "models/linear/gram.hpp"

namespace foldspan::models::linear {

double fill_gram(const Algebra& algebra, const Selection& rows, const Block& gram) {
    algebra.add_row_products(rows, gram);
    kernels::mirror_upper(gram);
    double trace = 0;
    for (std::size_t row = 0; row < gram.rows; ++row) {
        trace += gram[row][row];
    }
    return trace;
}

TrainingWeights::TrainingWeights(const Response& response, std::size_t rows)
    : weights_(rows), total_(response.total()) {
    for (std::size_t position = 0; position < response.rows().size(); ++position) {
        weights_[response.rows()[position]] = response.weight(position);
    }
}

void TrainingWeights::centre(const Algebra& algebra, double* entries) const {
    const double mean = algebra.dot(weights_.data(), entries, weights_.size()) / total_;
    std::transform(entries, entries + weights_.size(), entries, [mean](double entry) { return entry - mean; });
}

}  // namespace foldspan::models::linear
