#include "models/linear/response.hpp"

#include <cmath>

namespace foldspan::models::linear {

Response::Response(const Labels& labels, std::span<const Index> rows, std::span<const Index> counts, bool balance,
                   Coding coding)
    : targets_(labels.targets), classes_(labels.classes), rows_(rows), counts_(counts), coding_(coding) {
    if (rows.empty()) {
        throw Error("a linear model needs at least one training row");
    }
    std::size_t copies = 0;
    for (const Index count : counts) {
        copies += count;
    }
    total_ = static_cast<double>(copies);
    unweighted_ = copies == rows.size();
    if (classes_ > 0) {
        centre_classes(balance);
    } else {
        centre_values();
    }
}

void Response::centre_values() {
    origin_ = targets_[rows_.front()];
    double sum = 0;
    for (std::size_t position = 0; position < rows_.size(); ++position) {
        sum += counts_[position] * (targets_[rows_[position]] - origin_);
    }
    mean_ = sum / total_;
    profiles_ = Dense(1, 1);
    profiles_[0][0] = 1;
}

void Response::centre_classes(bool balance) {
    std::vector<std::size_t> sizes(classes_);
    for (std::size_t position = 0; position < rows_.size(); ++position) {
        sizes[group(position)] += counts_[position];
    }
    std::vector<std::size_t> present;
    for (std::size_t label = 0; label < classes_; ++label) {
        if (sizes[label] > 0) {
            present.push_back(label);
        }
    }
    class_weights_.assign(classes_, 1);
    shares_.assign(classes_, 0);
    for (const std::size_t label : present) {
        if (balance) {
            class_weights_[label] = total_ / static_cast<double>(present.size() * sizes[label]);
            unweighted_ = unweighted_ && class_weights_[label] == 1;
        }
        shares_[label] = balance ? 1 / static_cast<double>(present.size()) : static_cast<double>(sizes[label]) / total_;
    }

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
            mean += shares_[present[rank]] * contrasts_[present[rank]][column];
        }
        for (const std::size_t label : present) {
            profiles_[label][column] = contrasts_[label][column] - mean;
        }
    }
}

std::vector<double> Response::weights() const {
    std::vector<double> values(rows_.size());
    for (std::size_t position = 0; position < values.size(); ++position) {
        values[position] = weight(position);
    }
    return values;
}

std::vector<double> Response::root_weights() const {
    std::vector<double> values = weights();
    if (!unweighted_) {
        std::ranges::transform(values, values.begin(), [](double value) { return std::sqrt(value); });
    }
    return values;
}

Dense Response::root_weighted() const {
    const std::vector<double> roots = root_weights();
    Dense values(width_, rows_.size());
    for (std::size_t position = 0; position < rows_.size(); ++position) {
        for (std::size_t column = 0; column < width_; ++column) {
            values[column][position] = roots[position] * centred(position, column);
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
    Decoder decoder{shares_, contrasts_};
    for (std::size_t label = 0; coding_ == Coding::plus_minus && label < classes_; ++label) {
        decoder.means[label] = 2 * decoder.means[label] - 1;
        std::ranges::transform(contrasts_[label], decoder.loadings[label].begin(),
                               [](double value) { return 2 * value; });
    }
    return decoder;
}

}  // namespace foldspan::models::linear
