#include "io/datasets/reading.hpp"

#include "data/observations.hpp"
#include "data/targets.hpp"
#include "io/formats/names.hpp"

namespace foldspan::io {
namespace {

/// Moves any `outcomes.several` into the data set.
Dataset assemble(const CodedFeatures& features, Outcomes& outcomes) {
    data::check_targets(outcomes.several, outcomes.rows.size());
    Observations rows = outcomes.classes.empty() ? data::observe_values(outcomes.targets)
                                                 : data::observe_codes(outcomes.targets, outcomes.classes);
    data::set_groups(rows, outcomes.groups.levels, outcomes.groups.codes);
    data::set_weights(rows, outcomes.weights);
    std::tie(rows.by, rows.sites) = std::tie(outcomes.by, outcomes.sites);
    const auto gaps = features.extremes
                          ? std::optional(sum_over(features.extremes->gaps, [](Index own) { return std::size_t{own}; }))
                          : std::nullopt;
    const Dataset data(view(features.values.data, features.values.rows, features.values.cols), std::move(rows),
                       features.owner, gaps, std::move(outcomes.several));
    return outcomes.times.empty() ? data : data.ordered_by(outcomes.times);
}

Source source_of(const Draft& draft, const ReadOptions& options) {
    const auto& [inputs, roles, remarks, outcomes, coding, features, spare, uncoded] = draft;
    const std::vector<std::string>& names = inputs.labels().names();
    // Groups name their rows already, and the names of many rows would take much memory.
    const bool has_ids = roles.id && (roles.id != roles.group || roles.group_part.first > 0 ||
                                      outcomes.rows.size() < 32 * outcomes.groups.levels.size());
    return {.name = options.name,
            .target = draft.target(),
            .unit = options.unit,
            .group = roles.group ? names[*roles.group] + roles.group_part.suffix() : outcomes.found_group,
            .row_numbers = outcomes.rows.size() < inputs.rows() ? outcomes.rows : std::vector<Index>(),
            .ids = has_ids ? gather<std::string>(inputs.labels().texts(*roles.id), outcomes.rows)
                           : std::vector<std::string>(),
            .selection = outcomes.selection,
            .weights = roles.weights ? names[*roles.weights] : ""};
}

/// Reads the rows, and the features that `code` chooses. Does so again without any rows of totals that then show.
Draft read_draft(const Inputs& inputs, Roles roles, std::optional<Task> task, const Remarks& remarks,
                 const std::function<void(Draft&)>& code) {
    // A second row of totals, which adds in the first, may hide it.
    for (std::size_t round = 0;; ++round) {
        Draft draft{inputs, roles, remarks};
        for (const auto& [check, rows, kind] : {std::tuple(Check::totals, roles.totals, "of sums or means"),
                                                std::tuple(Check::empty, roles.empty, "without any feature")}) {
            if (!rows.empty()) {
                draft.remarks.report(check, fmt::format("Left out {} {}, starting at {}.", counted(rows.size(), "row"),
                                                        kind, inputs.table().place(rows.front())));
            }
        }
        draft.outcomes = read_outcomes(inputs.labels(), roles, task, draft.remarks);
        code(draft);
        draft.features = read_features(inputs, draft.outcomes.rows, draft.coding, draft.remarks);
        const std::vector<Index> totals =
            round < 3 && !draft.coding.empty() ? find_totals(draft) : std::vector<Index>();
        if (totals.empty()) {
            return draft;
        }
        append(roles.totals, totals);
        std::ranges::sort(roles.totals);
    }
}

/// Runs the checks of the features' values, which may leave some out.
FeatureColumns settle_features(Draft& draft, const ReadOptions& options) {
    FeatureColumns columns = feature_columns(draft);
    if (options.features.empty()) {
        drop_extras(draft, columns);
    }
    const auto is_coded = [](const FeatureColumn& own) { return !own.levels.empty(); };
    const std::vector<std::string> coded = mapped(items_where(draft.coding, is_coded), [&](const FeatureColumn& own) {
        return fmt::format("{} ({} values)", draft.inputs.names()[own.column], own.width());
    });
    if (!coded.empty() && draft.roles.readers != Readers::estimators) {
        draft.remarks.notices.push_back(
            fmt::format("Coded one-hot, as one 0/1 feature for each value: {}. So {} {} features.", listed(coded, 8),
                        counted(draft.coding.size(), "column gives", "columns give"), columns.names.size()));
    }
    check_gaps(draft);
    check_restating(draft);
    return columns;
}

/// Calls `read` with the tables of a file that has to match the first, which was read with these options. Lines that
/// were left out of that by their numbers may be samples in a second. So they are left out there only if they are the
/// same lines, or if it cannot be read with them.
auto read_second_file(const Schema& schema, const Bytes& bytes, const std::string& file, ReadOptions options,
                      const auto& read) {
    options.format.sheet.clear();
    if (!schema.separate_labels || options.labels.empty()) {
        options.format.header = schema.header;
    }
    ReadOptions whole = options;
    whole.format.drop_lines.clear();
    whole.format.skip.reset();
    try {
        if ((!options.format.drop_lines.empty() || options.format.skip) &&
            (schema.dropped.empty() ||
             open_companion(schema, bytes, file, {.format = options.format}).table().grid().dropped !=
                 schema.dropped)) {
            return read(open_companion(schema, bytes, file, whole));
        }
    } catch (const data::Refusal&) {
        throw;
    } catch (const Error&) {
        return read(open_companion(schema, bytes, file, options));
    }
    return read(open_companion(schema, bytes, file, options));
}

std::shared_ptr<const FileLayout> layout_of(const Inputs& inputs, const Coding& coding, const FileFormat& format) {
    FileLayout layout{inputs.names(), {}, inputs.has_header(), format.missing, format.not_missing};
    for (const FeatureColumn& feature : coding) {
        layout.features.insert(layout.features.end(), feature.width(), static_cast<Index>(feature.column));
    }
    return std::make_shared<const FileLayout>(std::move(layout));
}

/// Remarks about a second file say which they mean.
Remarks about(const std::string& file, Remarks remarks) {
    try {
        remarks.stop_if_unclear();
    } catch (const data::Refusal& refusal) {
        const std::string message = refusal.what();
        throw data::Refusal(message.starts_with(file) ? message : file + ": " + message);
    }
    for (auto* list : {&remarks.notices, &remarks.warnings}) {
        for (std::string& remark : *list) {
            remark.insert(0, remark.starts_with(file) ? "" : file + ": ");
        }
    }
    return remarks;
}

}  // namespace

Reading read_data(const Bytes& bytes, const std::string& file, const ReadOptions& options) {
    const std::string& target = options.targets.empty() ? options.target : options.targets.front();
    const Inputs inputs(bytes, file, options, {target, options.group, options.time, without_part(target)});
    return read_data(inputs, find_roles(inputs, options), options);
}

Reading read_data(const Inputs& inputs, const Roles& roles, const ReadOptions& options) {
    Remarks first = inputs.remarks();
    if (options.group == no_id && !roles.group) {
        first.findings.accepted |= data::checks_named(data::of_related_rows());
    }
    const Frame* frame = inputs.table().frame();
    if (frame != nullptr && !frame->mapped.empty()) {
        first.findings.mapped = frame->numbers.data;
        first.findings.require_unchanged =
            std::bind_front(&FileWatch::require_unchanged, FileWatch::of_mapped(frame->mapped));
    }
    Draft draft = read_draft(inputs, roles, options.task, first, [&](Draft& read) {
        choose_coding(read, options);
        const std::size_t cells = read.outcomes.rows.size() * sum_over(read.coding, &FeatureColumn::width);
        require_room(frame == nullptr ? cells * sizeof(double) : 0, options.memory, inputs.file());
    });
    Remarks& remarks = draft.remarks;
    std::vector<std::size_t>& uncoded = draft.uncoded;
    drop_numbered_ids(draft);
    settle_spare_columns(draft);
    FeatureColumns columns = draft.coding.empty() ? FeatureColumns() : settle_features(draft, options);
    if (Roles fewer = roles; add_empty_rows(draft, fewer.empty)) {
        draft.features = {};
        return read_data(inputs, fewer, options);
    }
    std::erase_if(uncoded, [&](std::size_t column) { return inputs.names()[column] == draft.outcomes.found_group; });
    if (!uncoded.empty()) {
        remarks.notices.push_back(
            fmt::format("Estimators also get these columns, which are not counted as features: {}.",
                        listed(mapped(uncoded, [&](std::size_t column) { return inputs.names()[column]; }), 8)));
    }

    Schema schema{inputs.names(), inputs.has_header(),     draft.coding,
                  draft.roles,    inputs.labels().names(), inputs.has_separate_labels()};
    schema.dropped = inputs.table().grid().dropped;
    if (!roles.id) {
        draft.roles.id = schema.roles.id =
            find_id_column(schema, inputs.labels(), inputs.has_separate_labels() ? Coding() : draft.coding);
    }
    remarks.findings.id_column = draft.roles.id ? inputs.labels().names()[*draft.roles.id] : "";
    Dataset data = assemble(draft.features, draft.outcomes);
    remarks.stop_if_unclear([&] {
        const std::string drift = remarks.acts_on(Check::drift) ? data::find_drift(data, remarks.findings) : "";
        return drift.empty() ? drift : "\n" + drift;
    });
    Source source = remarks.applied_to(source_of(draft, options));
    source.layout = layout_of(inputs, draft.coding, options.format);
    data = data.with_source(std::move(source)).with_columns(std::move(columns));
    schema.axis = named_axis(schema, *data.columns());
    return {options.positive.empty() ? data : data.with_positive_class(options.positive), std::move(schema),
            std::move(uncoded)};
}

Inputs open_companion(const Schema& schema, const Bytes& bytes, const std::string& file, const ReadOptions& options) {
    std::vector<std::string> expected{schema.label_names[schema.roles.target]};
    if (options.labels.empty()) {
        expected.push_back(schema.names[schema.coding.front().column]);
    }
    return {bytes, file, options, expected};
}

Dataset read_matching_data(const Reading& first, const Bytes& bytes, const std::string& file,
                           const ReadOptions& options) {
    return read_second_file(first.schema, bytes, file, options, [&](const Inputs& inputs) {
        Remarks remarks = inputs.remarks();
        const Roles roles = match_roles(first.schema, inputs, remarks);
        return read_matching_data(first.data, first.schema, inputs, roles, options, std::move(remarks));
    });
}

Dataset read_matching_data(const Dataset& first, const Schema& schema, const Inputs& inputs, const Roles& roles,
                           const ReadOptions& options, Remarks remarks) {
    const Coding coding = schema.coding.empty() ? Coding() : match_coding(schema, inputs, remarks);
    Draft draft = read_draft(inputs, roles, first.task(), remarks, [&](Draft& read) { read.coding = coding; });
    if (Roles fewer = roles; add_empty_rows(draft, fewer.empty)) {
        return read_matching_data(first, schema, inputs, fewer, options, std::move(remarks));
    }
    spell_as_known(draft.outcomes.classes, first.observations().classes, draft.remarks);
    for (std::size_t k = 0; k < std::min(draft.outcomes.several.size(), first.targets().size()); ++k) {
        spell_as_known(draft.outcomes.several[k].classes, first.targets()[k].classes, draft.remarks);
        draft.outcomes.several[k].name = first.targets()[k].name;
    }
    spell_as_known(draft.outcomes.groups.levels, first.observations().groups, draft.remarks);
    if (!coding.empty()) {
        check_gaps(draft);
    }
    return assemble(draft.features, draft.outcomes)
        .with_source(about(inputs.file(), draft.remarks).applied_to(source_of(draft, options)))
        .with_columns(*first.columns());
}

NewRows read_new_rows(const Reading& first, const Bytes& bytes, const std::string& file, const ReadOptions& options) {
    return read_second_file(first.schema, bytes, file, options, [&](const Inputs& inputs) {
        return read_new_rows(first.schema, inputs, options.format, first.schema.separate_labels ? "" : options.id);
    });
}

NewRows read_new_rows(const Schema& schema, const Inputs& inputs, const FileFormat& format, const std::string& id) {
    const std::string& file = inputs.file();
    Remarks remarks = inputs.remarks();
    const Coding coding = match_coding(schema, inputs, remarks);
    NewRows fresh{.row_numbers = first_indices(inputs.rows())};
    const CodedFeatures features = read_features(inputs, fresh.row_numbers, coding, remarks);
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
    const FileLayout layout = known != nullptr ? *known : data::plain_layout(data.columns, data.features);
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
        add_once(schema.label_names, name);
        return position_of(schema.label_names, name);
    };
    schema.roles.target = place_of(data.target);
    schema.separate_labels =
        schema.roles.target == layout.columns.size() || contains(layout.features, schema.roles.target);
    if (!data.group.empty()) {
        schema.roles.group = place_of(data.group);
    }
    return schema;
}

}  // namespace foldspan::io
