#include "base/text.hpp"
#include "data/observations.hpp"
#include "io/datasets/reading.hpp"

namespace foldspan {

Dataset checked(const Dataset& data, const std::vector<std::string>& accept) {
    refuse_if(!data.targets().empty(),
              "checked() takes one target. Check the data of each, or read them all with read_dataset().");
    const Observations& rows = data.observations();
    const FeatureColumns& columns = *data.columns();
    const std::size_t count = data.matrix().cols;
    const FileLayout layout = data::plain_layout(columns, count);
    const io::Frame features{.name = "the features",
                             .names = layout.header ? layout.columns : std::vector<std::string>(),
                             .numbers = data.matrix(),
                             .owner = std::make_shared<Dataset>(data)};

    io::Frame labels{.name = "the labels",
                     .names = {data.source().target.empty() ? "y" : data.source().target},
                     .numbers = view(rows.targets.data(), rows.targets.size(), rows.classes.empty() ? 1 : 0)};
    if (!rows.classes.empty()) {
        labels.texts[0] = {rows.classes, mapped(rows.targets, [](double label) { return static_cast<Index>(label); })};
    }
    io::Roles roles;
    if (!rows.groups.empty()) {
        roles.group = 1;
        labels.names.push_back(data.source().group.empty() ? "groups" : data.source().group);
        labels.texts[1] = {rows.groups, rows.units};
    }
    ReadOptions options{.task = data.task(), .format = {.accept = accept}};
    options.covariates.assign(layout.columns.end() - static_cast<std::ptrdiff_t>(columns.covariates),
                              layout.columns.end());
    Dataset read = io::read_data({io::Table(features, {}), options.format, io::Table(labels, {})}, roles, options).data;

    Source source = data.source();
    source.group = read.source().group;
    source.features = {};
    source.layout = read.source().layout;
    source.findings = read.source().findings;
    append(source.notices, read.source().notices);
    append(source.warnings, read.source().warnings);
    FeatureColumns kept = data::subset(columns, count, source.layout->features);
    kept.names = read.matrix().cols < count ? read.columns()->names : kept.names;
    read = read.with_source(std::move(source)).with_columns(std::move(kept));
    read = rows.times.empty() ? read : read.ordered_by(rows.times);
    read = rows.weights.empty() ? read : read.weighted_by(rows.weights);
    read = rows.by.names.empty() ? read : read.scored_by(rows.by.column, data::values_of(rows.by, 0));
    read = rows.sites.names.empty() ? read : read.with_sites(rows.sites.column, data::values_of(rows.sites, 0));
    return rows.classes.size() == 2 && read.observations().classes == rows.classes
               ? read.with_positive_class(rows.classes[rows.positive])
               : read;
}

}  // namespace foldspan
