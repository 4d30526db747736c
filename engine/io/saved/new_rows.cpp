#include "io/datasets/reading.hpp"
#include "io/datasets/spectrum_files.hpp"
#include "io/formats/names.hpp"
#include "study/fitted/state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foldspan::io {
namespace {

/// For data that came from no file: one column for each feature.
FileLayout plain_layout(const DataSummary& data) {
    const FeatureColumns& columns = data.columns;
    FileLayout layout{.columns = columns.names, .features = std::vector<Index>(data.features)};
    std::iota(layout.features.begin(), layout.features.end(), Index{0});
    const bool all_on_axis = !columns.positions.empty() &&
                             std::ranges::none_of(columns.positions, [](double place) { return std::isnan(place); });
    layout.header = !columns.names.empty() || all_on_axis;
    for (std::size_t column = layout.columns.size(); column < data.features; ++column) {
        layout.columns.push_back(all_on_axis ? fmt::format("{}", columns.positions[column]) : unnamed_column(column));
    }
    return layout;
}

Schema schema_of(const FittedState& state) {
    const DataSummary& data = state.summary.data;
    const FileLayout layout = state.layout ? *state.layout : plain_layout(data);
    Schema schema{.names = layout.columns, .header = layout.header};
    for (std::size_t feature = 0; feature < data.features; ++feature) {
        const bool is_level = state.layout && !data.columns.levels.empty() && !data.columns.levels[feature].empty();
        if (!is_level || feature == 0 || layout.features[feature] != layout.features[feature - 1] ||
            schema.coding.back().levels.empty()) {
            schema.coding.push_back({layout.features[feature]});
        }
        if (is_level) {
            schema.coding.back().levels.push_back(data.columns.levels[feature]);
        }
    }
    schema.axis = state.layout ? named_axis(schema, data.columns) : data.columns.positions;

    // The labels may have come from a file of their own.
    schema.label_names = layout.columns;
    const auto place_of = [&](const std::string& name) {
        const auto found =
            static_cast<std::size_t>(std::ranges::find(schema.label_names, name) - schema.label_names.begin());
        if (found == schema.label_names.size()) {
            schema.label_names.push_back(name);
        }
        return found;
    };
    schema.roles.target = place_of(data.target);
    schema.separate_labels =
        schema.roles.target == layout.columns.size() || std::ranges::count(layout.features, schema.roles.target) > 0;
    if (!data.group.empty()) {
        schema.roles.group = place_of(data.group);
    }
    return schema;
}

}  // namespace
}  // namespace foldspan::io

namespace foldspan {

NewRows FittedModel::read_new(const std::filesystem::path& file, const NewRowOptions& options) const {
    const io::Schema schema = io::schema_of(*state_);
    FileFormat format = options.format;

    if (const auto& layout = state_->layout) {
        std::ranges::copy(layout->missing, std::back_inserter(format.missing));
        std::ranges::copy(layout->not_missing, std::back_inserter(format.not_missing));
    }
    return io::reading_file(file, [&] {
        const io::Bytes bytes = io::load_table(file, format);
        if (!format.header && (state_->layout || schema.header)) {
            format.header = schema.header;
        }
        return io::read_new_rows(schema, bytes, io::file_label(file), format, options.id);
    });
}

}  // namespace foldspan
