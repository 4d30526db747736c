#include "run/baseline.hpp"

#include "data/observations.hpp"
#include "metrics/repeat_scorer.hpp"
#include "models/baseline.hpp"
#include "models/compose/interval_recipe.hpp"
#include "spec/identity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foldspan::run {

bool tips_baseline(const metrics::StudyInfo& study, const metrics::ModelDescription& model) {
    const PlanSummary& plan = study.plan.summary;
    const bool tests_other_rows = plan.kind == PlanKind::test || plan.kind == PlanKind::forward;
    if (study.data.class_rows.size() < 2 || tests_other_rows || !spec::facts_of(model.identity).ignores_features) {
        return false;
    }
    const std::vector<double> unit_rows = data::rows_by_unit(study.observations);
    // A bootstrap sample moves the gap between two classes by up to this standard deviation; other plans by less.
    const double deviation = std::sqrt(std::inner_product(unit_rows.begin(), unit_rows.end(), unit_rows.begin(), 0.0));
    std::vector<std::size_t> sizes = study.data.class_rows;
    std::ranges::sort(sizes, std::greater());
    const bool tiny_folds = study.plan.partitions && unit_rows.size() < metrics::fewest_rows_to_rank * plan.folds;
    return tiny_folds || static_cast<double>(sizes[0] - sizes[1]) <= 3 * deviation;
}

Model steady_baseline(const Model& baseline, const DataSummary& data) {
    std::vector<double> shares;
    shares.reserve(data.class_rows.size());
    for (const std::size_t rows : data.class_rows) {
        shares.push_back(static_cast<double>(rows) / static_cast<double>(data.rows));
    }
    const Model steady = models::fixed_baseline(std::move(shares));
    const models::IntervalRecipe* sets = models::recipe_of(baseline);
    return (sets != nullptr ? with_prediction_intervals(steady, sets->options()) : steady).named(baseline.name());
}

}  // namespace foldspan::run
