#include "data/columns.hpp"
#include "data/inspection.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/built_in_step.hpp"

#include <cmath>
#include <set>

namespace foldspan::models {
namespace {

/// Whether each missing value lies in a stretch of the spectrum that has other values in its row.
bool can_interpolate(const Dataset& data) {
    const Features features = data::features_of(data);
    Matrix copy;
    const data::Stretches stretches = data::stretches_of(data.columns().get(), features.cols);
    std::size_t reached = 0;
    for (std::size_t row = 0; row < features.rows; ++row) {
        const std::span<const double> values = features.row(row, copy);
        for (const std::vector<Index>& stretch : stretches) {
            const auto missing = static_cast<std::size_t>(
                std::ranges::count_if(stretch, [&](Index col) { return std::isnan(values[col]); }));
            reached += missing < stretch.size() ? missing : 0;
        }
    }
    return reached == data.gaps();
}

/// The number of steps that go before the imputation. Scaling and filling in means may come in either order.
std::size_t place_among(std::span<const Step> steps) {
    std::size_t place = 0;
    for (std::size_t i = 0; i < steps.size() && is_built_in(*steps[i]) && steps[i]->gaps() == Gaps::kept; ++i) {
        place = traits_of(*steps[i]).effect == Effect::standardises_columns ? place : i + 1;
    }
    return place;
}

bool feeds_spectral_step(const Model& model) {
    const std::vector<Step> steps = steps_within(model);
    const auto first = std::ranges::find_if(steps, [](const Step& step) { return step->gaps() != Gaps::kept; });
    return first != steps.end() && traits_of(**first).reach == Reach::spectrum;
}

void insert_into_pipelines(SpecTree& tree, std::size_t place, const SpecTree& step) {
    if (tree.name == pipeline_joint.name) {
        tree.children.insert(
            tree.children.begin() + static_cast<std::ptrdiff_t>(std::min(place, tree.children.size() - 1)), step);
        return;
    }
    for (SpecTree& child : tree.children) {
        insert_into_pipelines(child, place, step);
    }
}

}  // namespace

Model with_imputation(const Model& model, const Dataset& data, bool is_smooth) {
    const Step along_spectrum = interpolation(!can_interpolate(data));
    const Step by_mean = impute();
    std::set<std::pair<std::size_t, Step>> insertions;
    const Model edited = with_edited_steps(model, [&](std::vector<Step>& steps, const Model& last) {
        const Model whole = pipeline(steps, last);
        if (!whole.traits().accepts_gaps) {
            const std::size_t place = place_among(steps);
            const Step& step = is_smooth || feeds_spectral_step(whole) ? along_spectrum : by_mean;
            steps.insert(steps.begin() + static_cast<std::ptrdiff_t>(place), step);
            insertions.emplace(place, step);
        }
    });
    const bool is_alike = insertions.size() == 1;
    const std::size_t place = is_alike ? insertions.begin()->first : 0;
    const SpecTree step =
        is_alike ? traits_of(*insertions.begin()->second).tree : SpecTree{"impute", {setting("method", "suited")}};
    SpecTree tree = model.spec_tree();
    if (place == 0) {
        tree = join(pipeline_joint, {step, tree});
    } else {
        insert_into_pipelines(tree, place, step);
    }
    return edited.with_spec_tree(std::move(tree)).named(model.name());
}

}  // namespace foldspan::models
