#include "data/rebuild.hpp"

#include "base/lists.hpp"
#include "base/matrix.hpp"

namespace foldspan::data {

Dataset dataset_of(const MatrixView& features, const Observations& observations, std::shared_ptr<const void> owner,
                   std::vector<Target> targets) {
    const auto class_of = [&](double label) { return observations.classes[static_cast<std::size_t>(label)]; };
    Dataset data = !targets.empty() ? Dataset::of_targets(features, std::move(targets), std::move(owner))
                   : observations.classes.empty()
                       ? Dataset::regression(features, observations.targets, std::move(owner))
                       : Dataset::classification(features, mapped(observations.targets, class_of), std::move(owner));
    if (observations.classes.size() == 2 && data.targets().empty()) {
        data = data.with_positive_class(observations.classes[observations.positive]);
    }
    if (!observations.groups.empty()) {
        data = data.grouped_by(gather<std::string>(observations.groups, observations.units));
    }
    data = observations.times.empty() ? data : data.ordered_by(observations.times);
    return data.with_source({.row_numbers = observations.row_numbers});
}

Dataset numbered(const Dataset& data) {
    const auto places = std::make_shared<std::vector<double>>(first_indices<double>(data.matrix().rows));
    Source source = data.source();
    source.features = {};
    source.layout = nullptr;
    return dataset_of(view(places->data(), places->size(), 1), data.observations(), places).with_source(source);
}

}  // namespace foldspan::data
