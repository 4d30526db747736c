#include "request/frames.hpp"

#include "io/datasets/reading.hpp"
#include "io/predictions/readers.hpp"
#include "request/resolve.hpp"
#include "study/fitted/state.hpp"

namespace foldspan::request {
namespace {

/// The labels get no marks for missing values: a row that was left out would shift the caller's row numbers.
io::Inputs tables_of(const Request& request, const LabelledFrame& frame) {
    Frame labels = frame.labels;
    labels.names.front() = labels.names.front().empty() ? "y" : labels.names.front();
    labels.names.back() = frame.has_ids ? "row names" : labels.names.back();
    for (auto name = labels.names.begin() + static_cast<std::ptrdiff_t>(frame.targets); name != labels.names.end();
         ++name) {
        *name += std::find(labels.names.begin(), name, *name) != name ? " " : "";
    }
    return {io::Table(frame.features, request.reading.format), request.reading.format, io::Table(labels, {})};
}

io::Roles roles_of(const LabelledFrame& frame) {
    return {.group = frame.has_groups ? std::optional(frame.targets) : std::nullopt,
            .id = frame.has_ids ? std::optional(frame.labels.names.size() - 1) : std::nullopt,
            .targets = first_indices<std::size_t>(frame.targets > 1 ? frame.targets : 0)};
}

/// Numbers without names are the features themselves, one-hot columns included.
io::Schema schema_for(const DataSummary& data, const FileLayout* known, const Frame& frame) {
    // Covariates have moved to the end of the features, but stay in their places in the caller's table.
    if (frame.names.empty() && known != nullptr && !std::ranges::is_sorted(known->features)) {
        return io::schema_of(data, known);
    }
    if (frame.names.empty() && frame.numbers.cols == data.features) {
        return io::schema_of(data, nullptr);
    }
    if (data.columns.names.empty() || (frame.names.empty() && known != nullptr && !known->header)) {
        return io::schema_of(data, known);
    }
    FileLayout layout{.columns = {}, .features = {}, .header = true};
    for (const Entry& column : columns_behind(data.columns)) {
        layout.features.insert(layout.features.end(), std::max<std::size_t>(column.items.size(), 1),
                               static_cast<Index>(layout.columns.size()));
        layout.columns.push_back(column.key);
    }
    return io::schema_of(data, &layout);
}

}  // namespace

FrameReading read_frame(const Request& request, const LabelledFrame& frame, Readers readers) {
    io::Roles roles = roles_of(frame);
    roles.readers = readers;
    const auto [data, schema, uncoded] = io::read_data(tables_of(request, frame), roles, request.reading);
    std::vector<std::size_t> columns = mapped(schema.coding, &io::FeatureColumn::column);
    append(columns, uncoded);
    std::ranges::sort(columns);
    Source source = data.source();
    source.target = frame.labels.names.front();
    source.group = frame.has_groups ? frame.labels.names[frame.targets] : source.group;
    const bool is_plain = frame.features.names.empty() && data.columns()->covariates == 0 &&
                          data.matrix().cols == frame.features.numbers.cols;
    source.layout = is_plain ? nullptr : source.layout;
    const Dataset described = data.with_source(std::move(source));
    return {is_plain ? described.with_columns({}) : described, std::move(columns),
            uncoded.empty() && readers != Readers::nobody};
}

Dataset read_matching_frame(const Request& request, const Dataset& first, const LabelledFrame& frame) {
    const io::Schema schema = schema_for({.features = first.matrix().cols, .columns = *first.columns()},
                                         first.source().layout.get(), frame.features);
    return io::read_matching_data(first, schema, tables_of(request, frame), roles_of(frame), {},
                                  io::Remarks(request.reading.format.accept));
}

bool skips_columns(const FittedModel& model) {
    const auto& layout = model.state().layout;
    return layout && (!std::ranges::is_sorted(layout->features) ||
                      (!layout->header && layout->features.size() < layout->columns.size()));
}

NewRows read_new_frame(const Request& request, const FittedModel& model, const Frame& frame) {
    const FileFormat& format = request.reading.format;
    const auto& layout = model.state().layout;
    return io::read_new_rows(schema_for(model.summary().data, layout ? &*layout : nullptr, frame),
                             io::Inputs(io::Table(frame, format), format), format, std::string(io::no_id));
}

PredictionTable read_predictions(const Request& request, const Frame& frame) {
    PredictionFileOptions options = prediction_options(request);
    options.name = options.name.empty() ? frame.name : options.name;
    options.format.missing.emplace_back();  // As in a file, an empty text is no label.
    return io::predictions_in(io::Table(frame, options.format), options);
}

ScoreTable read_scores(const Request& request, const Frame& frame) {
    return io::scores_in(io::Table(frame, request.reading.format), request.reading.format, request.reading.ignore);
}

std::vector<Entry> columns_behind(const FeatureColumns& features) {
    std::vector<Entry> columns;
    for (std::size_t feature = 0; feature < features.names.size(); ++feature) {
        // A one-hot feature is named "column=level".
        const std::string level = features.levels.empty() ? "" : features.levels[feature];
        std::string name = features.names[feature];
        name.resize(name.size() - (!level.empty() && name.ends_with("=" + level) ? level.size() + 1 : 0));
        if (level.empty() || columns.empty() || columns.back().key != name) {
            columns.push_back({name, {}});
        }
        columns.back().items.insert(columns.back().items.end(), level.empty() ? 0 : 1, level);
    }
    return columns;
}

std::string unguarded(std::string_view cell) {
    return cell.starts_with('\'') ? io::cell_text({cell}) : std::string(cell);
}

}  // namespace foldspan::request
