#include "models/products/response.hpp"

namespace foldspan::models {

Response::Response(const Labels& labels, const Split& split, bool balance, Coding coding)
    : RowWeights(labels, split, balance), classes_(labels.classes), coding_(coding) {
    if (classes_ > 0) {
        centre_classes();
        return;
    }
    origin_ = target(0);
    const double sum =
        sum_over(rows().size(), [&](std::size_t position) { return weight(position) * (target(position) - origin_); });
    mean_ = sum / total();
    profiles_ = Dense(1, 1);
    profiles_[0][0] = 1;
}

void Response::centre_classes() {
    std::vector<std::size_t> present =
        indices_where<std::size_t>(classes_, [&](std::size_t label) { return class_shares()[label] > 0; });

    // Helmert's contrasts: each class against those before it.
    width_ = std::max<std::size_t>(present.size() - 1, 1);
    contrasts_ = Matrix(classes_, width_);
    profiles_ = Dense(classes_, width_);
    for (std::size_t column = 0; column + 1 < present.size(); ++column) {
        const auto before = static_cast<double>(column + 1);
        const double unit = 1 / std::sqrt(before * (before + 1));
        double mean = 0;
        for (std::size_t rank = 0; rank <= column + 1; ++rank) {
            contrasts_[present[rank]][column] = rank <= column ? unit : -before * unit;
            mean += class_shares()[present[rank]] * contrasts_[present[rank]][column];
        }
        for (const std::size_t label : present) {
            profiles_[label][column] = contrasts_[label][column] - mean;
        }
    }
}

Dense Response::root_weighted() const {
    const std::vector<double> roots = root_weights();
    Dense values(width_, rows().size());
    for (std::size_t position = 0; position < rows().size(); ++position) {
        for (std::size_t column = 0; column < width_; ++column) {
            values[column][position] = roots[position] * centred(position, column);
        }
    }
    return values;
}

Dense Response::centred_over_all(std::size_t count, bool times_weights) const {
    Dense values(width_, count);
    for (std::size_t position = 0; position < rows().size(); ++position) {
        for (std::size_t column = 0; column < width_; ++column) {
            values[column][rows()[position]] = (times_weights ? weight(position) : 1) * centred(position, column);
        }
    }
    return values;
}

Decoder Response::decoder() const {
    if (classes_ == 0) {
        Decoder decoder{{origin_ + mean_}, Matrix(1, 1)};
        decoder.loadings[0][0] = 1;
        return decoder;
    }
    Decoder decoder{class_shares(), contrasts_};
    for (std::size_t label = 0; coding_ == Coding::plus_minus && label < classes_; ++label) {
        decoder.means[label] = 2 * decoder.means[label] - 1;
        std::ranges::transform(contrasts_[label], decoder.loadings[label].begin(),
                               [](double value) { return 2 * value; });
    }
    return decoder;
}

}  // namespace foldspan::models
