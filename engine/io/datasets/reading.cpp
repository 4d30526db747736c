#include "io/datasets/reading.hpp"

#include "base/text.hpp"
#include "io/datasets/feature_columns.hpp"
#include "io/datasets/features.hpp"
#include "io/datasets/suspects.hpp"
#include "io/formats/names.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::io {
namespace {

Dataset assemble(const Features& features, const Outcomes& outcomes) {
    const MatrixView matrix = view(features.values.data, features.values.rows, features.values.cols);
    std::vector<std::string> labels(outcomes.classes.empty() ? 0 : outcomes.targets.size());
    for (std::size_t row = 0; row < labels.size(); ++row) {
        labels[row] = outcomes.classes[static_cast<std::size_t>(outcomes.targets[row])];
    }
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
            .target = names[roles.target],
            .unit = options.unit,
            .group = roles.group ? names[*roles.group] : "",
            .row_numbers = outcomes.rows.size() < inputs.rows() ? outcomes.rows : std::vector<Index>(),
            .notices = std::move(remarks.notices),
            .warnings = std::move(remarks.warnings)};
}

/// Opens a file that has to match the first.
Inputs open_companion(const Schema& schema, const Bytes& bytes, const std::string& file, const ReadOptions& options) {
    FileFormat format = options.format;
    format.sheet.clear();
    if (!schema.separate_labels || options.labels.empty()) {
        format.header = schema.header;
    }
    std::vector<std::string> expected{schema.label_names[schema.roles.target]};
    if (options.labels.empty()) {
        expected.push_back(schema.names[schema.coding.front().column]);
    }
    return {bytes, file, options.labels, format, expected};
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
    const Inputs inputs(bytes, file, options.labels, options.format, {options.target, options.group, options.time});
    Remarks remarks{inputs.notices()};
    const Roles roles = find_roles(inputs, options);
    const Outcomes outcomes = read_outcomes(inputs.labels(), roles, options.task, remarks);
    Coding coding = choose_coding(inputs, roles, outcomes, options, remarks);
    const Features features = read_features(inputs, outcomes.rows, coding, options.format, remarks);
    report_suspects(inputs, roles, outcomes, coding, features.values, remarks);

    const Dataset data = assemble(features, outcomes)
                             .with_source(source_of(inputs, roles, outcomes, options, std::move(remarks)))
                             .with_columns(feature_columns(coding, inputs.names()));
    return {options.positive.empty() ? data : data.with_positive_class(options.positive),
            {inputs.names(), inputs.has_header(), std::move(coding), roles, inputs.labels().names(),
             inputs.has_separate_labels()}};
}

Dataset read_matching_data(const Reading& first, const Bytes& bytes, const std::string& file,
                           const ReadOptions& options) {
    const Inputs inputs = open_companion(first.schema, bytes, file, options);
    Remarks remarks{inputs.notices()};
    const Roles roles = match_roles(first.schema, inputs, remarks);
    const Coding coding = match_coding(first.schema, inputs, remarks);
    const Outcomes outcomes = read_outcomes(inputs.labels(), roles, first.data.task(), remarks);
    report_new_classes(outcomes, first.data.observations().classes, remarks);
    const Features features = read_features(inputs, outcomes.rows, coding, options.format, remarks);

    return assemble(features, outcomes)
        .with_source(source_of(inputs, roles, outcomes, options, about(file, std::move(remarks))))
        .with_columns(*first.data.columns());
}

NewRows read_new_rows(const Reading& first, const Bytes& bytes, const std::string& file, const ReadOptions& options) {
    const Inputs inputs = open_companion(first.schema, bytes, file, options);
    Remarks remarks{inputs.notices()};
    const Coding coding = match_coding(first.schema, inputs, remarks);
    NewRows fresh{.row_numbers = all_rows(inputs.rows())};
    const Features features = read_features(inputs, fresh.row_numbers, coding, options.format, remarks);
    fresh.cols = features.values.cols;
    fresh.values.assign(features.values.data, features.values.data + inputs.rows() * fresh.cols);
    if (const auto id = find_id_column(first.schema, *inputs.table(), coding)) {
        fresh.id_column = inputs.names()[*id] == unnamed_column(*id) ? "id" : inputs.names()[*id];
        fresh.ids = inputs.table()->texts(*id);
    }
    remarks = about(file, std::move(remarks));
    fresh.notices = std::move(remarks.notices);
    fresh.warnings = std::move(remarks.warnings);
    return fresh;
}

}  // namespace foldspan::io
