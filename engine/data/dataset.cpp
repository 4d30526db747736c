#include <foldspan/dataset.hpp>

#include "base/matrix.hpp"
#include "data/observations.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace foldspan::data {
namespace {

void require_length(std::size_t length, std::size_t wanted, std::string_view what, std::string_view per) {
    if (length != wanted) {
        throw Error(fmt::format("the features have {} {}s but there are {} {}. Give one for each {}.", wanted, per,
                                length, what, per));
    }
}

void require_shape(const MatrixView& features) {
    if (features.rows == 0 || features.cols == 0) {
        throw Error(fmt::format("the features are {} x {}. Give at least one row and one column.", features.rows,
                                features.cols));
    }
    if (features.rows > std::numeric_limits<std::int32_t>::max()) {
        throw Error(fmt::format("the features have {} rows; the limit is 2^31 - 1. Use a sample.", features.rows));
    }
    if (std::visit([](const auto* data) { return data == nullptr; }, features.data)) {
        throw Error("the features' pointer is null. Make the view from a matrix that holds data.");
    }
}

Matrix dense_copy(const MatrixView& features) {
    Matrix copy(features.rows, features.cols);
    const auto fill = [&](const auto* data) {
        for (std::size_t row = 0; row < features.rows; ++row) {
            const auto* start = data + static_cast<std::ptrdiff_t>(row) * features.row_stride;
            for (std::size_t col = 0; col < features.cols; ++col) {
                copy[row][col] = start[static_cast<std::ptrdiff_t>(col) * features.col_stride];
            }
        }
    };
    std::visit(fill, features.data);
    return copy;
}

std::size_t count_gaps(Rows features) {
    std::size_t gaps = 0;
    for (std::size_t cell = 0; cell < features.rows * features.cols; ++cell) {
        if (std::isfinite(features.data[cell])) {
            continue;
        }
        if (std::isinf(features.data[cell])) {
            throw Error(
                fmt::format("the feature at row {}, column {} is infinite. Correct it, or mark it as missing "
                            "with NaN.",
                            cell / features.cols, cell % features.cols));
        }
        ++gaps;
    }
    return gaps;
}

std::vector<std::string> as_text(const std::vector<int>& numbers) {
    std::vector<std::string> texts(numbers.size());
    std::transform(numbers.begin(), numbers.end(), texts.begin(), [](int number) { return std::to_string(number); });
    return texts;
}

}  // namespace
}  // namespace foldspan::data

namespace foldspan {

Dataset::Dataset(const MatrixView& features, Observations observations, std::shared_ptr<const void> owner)
    : observations_(std::make_shared<Observations>(std::move(observations))),
      source_(std::make_shared<Source>()),
      columns_(std::make_shared<FeatureColumns>()) {
    data::require_shape(features);
    data::require_length(observations_->targets.size(), features.rows, "targets", "row");
    const auto* const* doubles = std::get_if<const double*>(&features.data);
    if (doubles != nullptr && features.col_stride == 1 &&
        features.row_stride == static_cast<std::ptrdiff_t>(features.cols)) {
        features_ = {*doubles, features.rows, features.cols};
        owner_ = std::move(owner);
    } else {
        const auto copy = std::make_shared<Matrix>(data::dense_copy(features));
        features_ = copy->view();
        owner_ = copy;
    }
    gaps_ = data::count_gaps(features_);
}

Dataset Dataset::classification(const MatrixView& features, const std::vector<std::string>& labels,
                                std::shared_ptr<const void> owner) {
    return {features, data::observe_classes(labels, data::sorted_classes(labels)), std::move(owner)};
}

Dataset Dataset::classification(const MatrixView& features, const std::vector<int>& labels,
                                std::shared_ptr<const void> owner) {
    return classification(features, data::as_text(labels), std::move(owner));
}

Dataset Dataset::regression(const MatrixView& features, std::vector<double> targets,
                            std::shared_ptr<const void> owner) {
    return {features, data::observe_values(std::move(targets)), std::move(owner)};
}

Dataset Dataset::with(Observations observations) const {
    Dataset changed = *this;
    changed.observations_ = std::make_shared<Observations>(std::move(observations));
    return changed;
}

Dataset Dataset::grouped_by(const std::vector<std::string>& groups) const {
    data::require_length(groups.size(), features_.rows, "group labels", "row");
    Observations observations = *observations_;
    data::set_groups(observations, groups);
    return with(std::move(observations));
}

Dataset Dataset::grouped_by(const std::vector<int>& groups) const { return grouped_by(data::as_text(groups)); }

Dataset Dataset::ordered_by(std::vector<double> times) const {
    data::require_length(times.size(), features_.rows, "times", "row");
    for (std::size_t row = 0; row < times.size(); ++row) {
        if (!std::isfinite(times[row])) {
            throw Error(fmt::format("the time of row {} is {}. Give every row a finite time.", row, times[row]));
        }
    }
    Observations observations = *observations_;
    observations.times = std::move(times);
    return with(std::move(observations));
}

Dataset Dataset::with_positive_class(const std::string& label) const {
    Observations observations = *observations_;
    data::set_positive_class(observations, label);
    return with(std::move(observations));
}

Dataset Dataset::with_source(Source source) const {
    Dataset changed = *this;
    if (!source.row_numbers.empty()) {
        data::require_length(source.row_numbers.size(), features_.rows, "row numbers", "row");
        Observations observations = *observations_;
        observations.row_numbers = source.row_numbers;
        changed = with(std::move(observations));
    }
    FeatureColumns columns = *columns_;
    columns.names = source.features;
    changed.source_ = std::make_shared<Source>(std::move(source));
    return changed.with_columns(std::move(columns));
}

Dataset Dataset::with_columns(FeatureColumns columns) const {
    columns.check(features_.cols);
    Dataset changed = *this;
    if (columns.names != source_->features) {
        const auto source = std::make_shared<Source>(*source_);
        source->features = columns.names;
        changed.source_ = source;
    }
    changed.columns_ = std::make_shared<FeatureColumns>(std::move(columns));
    return changed;
}

}  // namespace foldspan
