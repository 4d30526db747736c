#include "io/datasets/reading.hpp"

#include "base/text.hpp"
#include "data/columns.hpp"
#include "io/datasets/features.hpp"
#include "io/formats/names.hpp"

#include <cmath>

namespace foldspan::io {
namespace {

Dataset assemble(const CodedFeatures& features, const Outcomes& outcomes) {
    const MatrixView matrix = view(features.values.data, features.values.rows, features.values.cols);
    const std::vector<std::string> labels =
        mapped(outcomes.classes.empty() ? 0 : outcomes.targets.size(),
               [&](std::size_t row) { return outcomes.classes[static_cast<std::size_t>(outcomes.targets[row])]; });
    Dataset data = labels.empty() ? Dataset::regression(matrix, outcomes.targets, features.owner)
                                  : Dataset::classification(matrix, labels, features.owner);
    if (!outcomes.groups.empty()) {
        data = data.grouped_by(outcomes.groups);
    }
    return outcomes.times.empty() ? data : data.ordered_by(outcomes.times);
}

Source source_of(const Inputs& inputs, const Roles& roles, const Outcomes& outcomes, const ReadOptions& options,
                 Remarks remarks) {
    const std::vector<std::string>& names = inputs.labels().names();
    return {.name = options.name,
            .target = names[roles.target] + roles.target_part.suffix(),
            .unit = options.unit,
            .group = roles.group ? names[*roles.group] + roles.group_part.suffix() : "",
            .row_numbers = outcomes.rows.size() < inputs.rows() ? outcomes.rows : std::vector<Index>(),
            .notices = std::move(remarks.notices),
            .warnings = std::move(remarks.warnings),
            .ids = roles.id ? gather<std::string>(inputs.labels().texts(*roles.id), outcomes.rows)
                            : std::vector<std::string>(),
            .selection = outcomes.selection};
}

/// Opens a file that has to match the first.
Inputs open_companion(const Schema& schema, const Bytes& bytes, const std::string& file, const ReadOptions& options) {
    std::vector<std::string> expected{schema.label_names[schema.roles.target]};
    if (options.labels.empty()) {
        expected.push_back(schema.names[schema.coding.front().column]);
    }
    return {bytes, file, options, expected};
}

std::shared_ptr<const FileLayout> layout_of(const Inputs& inputs, const Coding& coding, const FileFormat& format) {
    FileLayout layout{inputs.names(), {}, inputs.has_header(), format.missing, format.not_missing};
    for (const FeatureColumn& feature : coding) {
        layout.features.insert(layout.features.end(), feature.width(), static_cast<Index>(feature.column));
    }
    return std::make_shared<const FileLayout>(std::move(layout));
}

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

/// Remarks about a second file say which they mean.
Remarks about(const std::string& file, Remarks remarks) {
    for (auto* list : {&remarks.notices, &remarks.warnings}) {
        for (std::string& remark : *list) {
            remark.insert(0, remark.starts_with(file) ? "" : file + ": ");
        }
    }
    return remarks;
}

void report_new_classes(const Outcomes& outcomes, const std::vector<std::string>& known, Remarks& remarks) {
    std::vector<std::string> unseen = outcomes.classes;
    std::erase_if(unseen, [&](const std::string& label) { return std::ranges::find(known, label) != known.end(); });
    if (!unseen.empty()) {
        remarks.warnings.push_back(
            fmt::format("The training data lacks these classes, so no model predicts them: {}.{}", listed(unseen, 8),
                        did_you_mean(unseen.front(), known)));
    }
}

}  // namespace

Reading read_data(const Bytes& bytes, const std::string& file, const ReadOptions& options) {
    const Inputs inputs(bytes, file, options,
                        {options.target, options.group, options.time, without_part(options.target)});
    return read_data(inputs, find_roles(inputs, options), options);
}

Reading read_data(const Inputs& inputs, const Roles& roles, const ReadOptions& options) {
    Remarks remarks{inputs.notices()};
    const Outcomes outcomes = read_outcomes(inputs.labels(), roles, options.task, remarks);
    const Coding coding = choose_coding(inputs, roles, outcomes, options, remarks);
    const CodedFeatures features = read_features(inputs.table(), outcomes.rows, coding, remarks);
    report_suspects(inputs, roles, outcomes, coding, features.values, remarks);

    Schema schema{inputs.names(), inputs.has_header(),     coding,
                  roles,          inputs.labels().names(), inputs.has_separate_labels()};
    if (!roles.id) {
        schema.roles.id = find_id_column(schema, inputs.labels(), inputs.has_separate_labels() ? Coding() : coding);
    }
    Source source = source_of(inputs, schema.roles, outcomes, options, std::move(remarks));
    source.layout = layout_of(inputs, coding, options.format);
    const Dataset data = assemble(features, outcomes)
                             .with_source(std::move(source))
                             .with_columns(feature_columns(coding, inputs.names()));
    schema.axis = named_axis(schema, *data.columns());
    return {options.positive.empty() ? data : data.with_positive_class(options.positive), std::move(schema)};
}

FileFormat companion_format(const Schema& schema, const ReadOptions& options) {
    FileFormat format = options.format;
    format.sheet.clear();
    if (!schema.separate_labels || options.labels.empty()) {
        format.header = schema.header;
    }
    return format;
}

Dataset read_matching_data(const Reading& first, const Bytes& bytes, const std::string& file,
                           const ReadOptions& options) {
    ReadOptions alike = options;
    alike.format = companion_format(first.schema, options);
    const Inputs inputs = open_companion(first.schema, bytes, file, alike);
    Remarks remarks{inputs.notices()};
    const Roles roles = match_roles(first.schema, inputs, remarks);
    return read_matching_data(first.data, first.schema, inputs, roles, options, std::move(remarks));
}

Dataset read_matching_data(const Dataset& first, const Schema& schema, const Inputs& inputs, const Roles& roles,
                           const ReadOptions& options, Remarks remarks) {
    const Coding coding = match_coding(schema, inputs, remarks);
    const Outcomes outcomes = read_outcomes(inputs.labels(), roles, first.task(), remarks);
    report_new_classes(outcomes, first.observations().classes, remarks);
    const CodedFeatures features = read_features(inputs.table(), outcomes.rows, coding, remarks);

    return assemble(features, outcomes)
        .with_source(source_of(inputs, roles, outcomes, options, about(inputs.file(), std::move(remarks))))
        .with_columns(*first.columns());
}

NewRows read_new_rows(const Schema& schema, const Bytes& bytes, const std::string& file, const FileFormat& format,
                      const std::string& id) {
    return read_new_rows(schema, open_companion(schema, bytes, file, {.format = format}), format, id);
}

NewRows read_new_rows(const Schema& schema, const Inputs& inputs, const FileFormat& format, const std::string& id) {
    const std::string& file = inputs.file();
    Remarks remarks{inputs.notices()};
    const Coding coding = match_coding(schema, inputs, remarks);
    NewRows fresh{.row_numbers = first_indices(inputs.rows())};
    const CodedFeatures features = read_features(inputs.table(), fresh.row_numbers, coding, remarks);
    fresh.cols = features.values.cols;
    fresh.values.resize(inputs.rows() * fresh.cols);
    features.values.copy_to(fresh.values.data());
    const auto usual = id.empty() ? find_id_column(schema, inputs.table(), coding) : std::nullopt;
    if (usual || (!id.empty() && id != no_id)) {
        const Field field = usual ? Field{*usual} : find_field(ColumnSelector(inputs.names(), file), id, format);
        const auto [table, column] = table_of(inputs.table(), field);
        fresh.id_column = table.names()[column] == unnamed_column(column) ? "id" : table.names()[column];
        fresh.ids = table.texts(column);
    }
    remarks = about(file, std::move(remarks));
    fresh.notices = std::move(remarks.notices);
    fresh.warnings = std::move(remarks.warnings);
    return fresh;
}

Schema schema_of(const DataSummary& data, const FileLayout* known) {
    const FileLayout layout = known != nullptr ? *known : plain_layout(data);
    Schema schema{.names = layout.columns, .header = layout.header};
    for (std::size_t feature = 0; feature < data.features; ++feature) {
        const bool is_level = known != nullptr && !data.columns.levels.empty() && !data.columns.levels[feature].empty();
        if (!is_level || feature == 0 || layout.features[feature] != layout.features[feature - 1] ||
            schema.coding.back().levels.empty()) {
            schema.coding.push_back({layout.features[feature]});
        }
        if (is_level) {
            schema.coding.back().levels.push_back(data.columns.levels[feature]);
        }
    }
    schema.axis = known != nullptr ? named_axis(schema, data.columns) : data.columns.positions;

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

}  // namespace foldspan::io
