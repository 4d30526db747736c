#include "data/inspection.hpp"

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "data/checks.hpp"
#include "data/targets.hpp"

#include <cmath>
#include <utility>

namespace foldspan::data {
namespace {

std::string checksum_of(const Dataset& data) {
    const Observations& observations = data.observations();
    Checksum checksum;
    checksum.add_widened(features_of(data));
    checksum.add(observations.targets);
    checksum.add(observations.units);
    checksum.add(observations.times);
    if (!observations.weights.empty()) {
        checksum.add(observations.weights);
    }
    for (const auto& name : observations.classes) {
        checksum.add(name);
    }
    for (const Target& target : data.targets()) {
        checksum.add(target.name + '\n' + joined(target.classes, "\n") + '\n' + target.positive);
        checksum.add(target.values);
    }
    return checksum.text();
}

}  // namespace

void require_shape(const MatrixView& features) {
    refuse_if(features.rows == 0 || features.rows > std::numeric_limits<std::int32_t>::max(),
              "the features are {} x {}. Give at least one row; the limit is 2^31 - 1.", features.rows, features.cols);
    refuse_if(features.cols > 0 && std::visit([](const auto* data) { return data == nullptr; }, features.data),
              "the features' pointer is null. Make the view from a matrix that holds data.");
}

Features dense_features(const MatrixView& features, std::shared_ptr<const void>& owner) {
    if (features.cols == 0 || (features.col_stride == 1 && std::cmp_equal(features.row_stride, features.cols))) {
        return Features(features);
    }
    return Features(picked_cells(features, first_indices(features.rows), first_indices(features.cols), owner));
}

std::size_t count_gaps(Features features) {
    std::size_t gaps = 0;
    features.for_each_block([&](std::size_t first, Rows block) {
        for (std::size_t cell = 0; cell < block.rows * block.cols; ++cell) {
            if (std::isfinite(block.data[cell])) {
                continue;
            }
            if (std::isinf(block.data[cell])) {
                throw_error("the feature at row {}, column {} is infinite. Correct it, or mark it as missing with NaN.",
                            first + cell / block.cols, cell % block.cols);
            }
            ++gaps;
        }
    });
    return gaps;
}

Extremes::Extremes(Features values) : gaps(values.cols) {
    const auto find = [this, rows = values.rows, cols = values.cols]<class Value>(const Value* cells) {
        std::vector<Value> lows(cols, std::numeric_limits<Value>::max());
        std::vector<Value> highs(cols, std::numeric_limits<Value>::lowest());
        for (const Value* row = cells; row < cells + rows * cols; row += cols) {
            std::transform(row, row + cols, lows.begin(), lows.begin(),
                           [](Value a, Value b) { return std::min(b, a); });
            std::transform(row, row + cols, highs.begin(), highs.begin(),
                           [](Value a, Value b) { return std::max(b, a); });
            std::transform(row, row + cols, gaps.begin(), gaps.begin(),
                           [](Value a, Index n) { return n + Index{std::isnan(a)}; });
        }
        least.assign(lows.begin(), lows.end());
        most.assign(highs.begin(), highs.end());
    };
    std::visit(find, values.data);
}

std::size_t held_bytes(const Dataset& data) {
    const auto& findings = data.source().findings;
    return findings && findings->mapped == data.matrix().data ? 0 : features_of(data).stored_bytes();
}

void require_unchanged(const Dataset& data) {
    if (const auto& findings = data.source().findings; findings && findings->require_unchanged) {
        findings->require_unchanged();
    }
}

DataSummary summarise_rows(const Source& source, const Observations& observations, std::size_t test_rows) {
    const std::vector<std::string>& classes = observations.classes;
    DataSummary summary{.name = source.name,
                        .target = source.target,
                        .unit = source.unit,
                        .group = source.group,
                        .rows = observations.targets.size() - test_rows,
                        .groups = observations.groups.size(),
                        .task = observations.labels().task(),
                        .classes = classes,
                        .class_rows = std::vector<std::size_t>(classes.size()),
                        .positive = classes.size() == 2 ? classes[observations.positive] : "",
                        .notices = source.notices,
                        .selection = source.selection};
    if (!observations.weights.empty()) {
        summary.weights = source.weights.empty() ? "weights" : source.weights;
    }
    for (std::size_t row = 0; !classes.empty() && row < summary.rows; ++row) {
        ++summary.class_rows[static_cast<std::size_t>(observations.targets[row])];
    }
    return summary;
}

DataSummary summarise_data(const Dataset& data, std::size_t test_rows) {
    DataSummary summary = summarise_rows(data.source(), data.observations(), test_rows);
    summary.features = data.matrix().cols;
    summary.checksum = checksum_of(data);
    require_unchanged(data);
    summary.target = data.targets().empty() ? summary.target : listed(mapped(data.targets(), &Target::name), 4);
    summary.columns = *data.columns();
    summary.missing_values = data.gaps();
    return summary;
}

}  // namespace foldspan::data
