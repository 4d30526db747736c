#include "base/text.hpp"
#include "data/inspection.hpp"
#include "data/observations.hpp"

#include <cmath>
#include <mutex>
#include <optional>

namespace foldspan {
namespace {

void require_length(std::size_t length, std::size_t wanted, std::string_view what, std::string_view per = "row") {
    refuse_if(length != wanted, "the features have {0} {1}s but there are {2} {3}. Give one for each {1}.", wanted, per,
              length, what);
}

std::vector<std::string> as_text(const std::vector<int>& numbers) {
    return mapped(numbers, [](int number) { return std::to_string(number); });
}

}  // namespace

void FeatureColumns::check(std::size_t columns) const {
    for (const auto& [what, size] : {std::pair("names", names.size()), std::pair("positions", positions.size()),
                                     std::pair("stretches", stretches.size()), std::pair("levels", levels.size())}) {
        require_length(size == 0 ? columns : size, columns, what, "column");
    }
    refuse_if(covariates > 0 && covariates >= columns,
              "every column is a covariate, so none is left to adjust. Name fewer, or give them as plain features.");
}

struct Dataset::Storage {
    std::shared_ptr<const void> owner;
    std::mutex mutex;
    Matrix copy;
    std::optional<Rows> doubles;
};

Dataset::Dataset(const MatrixView& features, Observations observations, std::shared_ptr<const void> owner,
                 std::optional<std::size_t> gaps, std::vector<Target> targets)
    : storage_(std::make_shared<Storage>()),
      observations_(std::make_shared<Observations>(std::move(observations))),
      targets_(targets.empty() ? nullptr : std::make_shared<std::vector<Target>>(std::move(targets))),
      source_(std::make_shared<Source>()),
      columns_(std::make_shared<FeatureColumns>()) {
    data::require_shape(features);
    require_length(observations_->targets.size(), features.rows, "targets");
    const Features dense = data::dense_features(features, owner);
    matrix_ = view(dense.data, dense.rows, dense.cols);
    storage_->owner = std::move(owner);
    gaps_ = gaps ? *gaps : data::count_gaps(dense);
}

Rows Dataset::features() const {
    const std::scoped_lock lock(storage_->mutex);
    if (!storage_->doubles) {
        storage_->doubles = Features(matrix_).widened(storage_->copy);
    }
    return *storage_->doubles;
}

Dataset Dataset::classification(const MatrixView& features, const std::vector<std::string>& labels,
                                std::shared_ptr<const void> owner) {
    return {features, data::observe_classes(labels, data::sorted_classes(labels)), std::move(owner)};
}

Dataset Dataset::classification(const MatrixView& features, const std::vector<int>& labels,
                                std::shared_ptr<const void> owner) {
    return classification(features, as_text(labels), std::move(owner));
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
    require_length(groups.size(), matrix_.rows, "group labels");
    Observations observations = *observations_;
    data::set_groups(observations, groups);
    return with(std::move(observations));
}

Dataset Dataset::grouped_by(const std::vector<int>& groups) const { return grouped_by(as_text(groups)); }

Dataset Dataset::ordered_by(std::vector<double> times) const {
    require_length(times.size(), matrix_.rows, "times");
    for (std::size_t row = 0; row < times.size(); ++row) {
        refuse_if(!std::isfinite(times[row]), "the time of row {} is {}. Give every row a finite time.", row,
                  times[row]);
    }
    Observations observations = *observations_;
    observations.times = std::move(times);
    return with(std::move(observations));
}

Dataset Dataset::weighted_by(std::vector<double> weights) const {
    require_length(weights.size(), matrix_.rows, "weights");
    Observations observations = *observations_;
    data::set_weights(observations, std::move(weights));
    return with(std::move(observations));
}

Dataset Dataset::scored_by(std::string column, const std::vector<std::string>& values) const {
    require_length(values.size(), matrix_.rows, "subgroup labels");
    Observations observations = *observations_;
    observations.by = data::subgroups_of(std::move(column), values);
    return with(std::move(observations));
}

Dataset Dataset::with_sites(std::string column, const std::vector<std::string>& sites) const {
    require_length(sites.size(), matrix_.rows, "site labels");
    Observations observations = *observations_;
    observations.sites = data::subgroups_of(std::move(column), sites);
    return with(std::move(observations));
}

Dataset Dataset::with_positive_class(const std::string& label) const {
    if (targets_) {
        std::vector<Target> targets = *targets_;
        const auto has_it = [&](const Target& target) {
            return target.classes.size() == 2 && contains(target.classes, label);
        };
        refuse_if(std::ranges::none_of(targets, has_it),
                  "no target of two classes has the class {}. Leave the positive class unset.", in_quotes(label));
        std::ranges::for_each(targets, [&](Target& own) { own.positive = has_it(own) ? label : own.positive; });
        Dataset changed = *this;
        changed.targets_ = std::make_shared<std::vector<Target>>(std::move(targets));
        return changed;
    }
    Observations observations = *observations_;
    data::set_positive_class(observations, label);
    return with(std::move(observations));
}

Dataset Dataset::with_source(Source source) const {
    Dataset changed = *this;
    if (!source.ids.empty()) {
        require_length(source.ids.size(), matrix_.rows, "ids");
    }
    if (!source.row_numbers.empty()) {
        require_length(source.row_numbers.size(), matrix_.rows, "row numbers");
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
    columns.check(matrix_.cols);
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
