#include "base/lists.hpp"
#include "inference/stats/basics.hpp"
#include "inference/summary/problems.hpp"
#include "kernels/arrays.hpp"
#include "metrics/score_cube.hpp"
#include "models/explain/findings.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::inference {
namespace {

/// Turns one problem's scores into standard deviations above their mean, which compare between problems of any scale.
/// The true target counts like any other, so the test stays exact.
void standardise(std::vector<double>& scores, Better better) {
    std::ranges::transform(scores, scores.begin(), [&](double score) { return metrics::goodness(score, better); });
    const kernels::Moments moments = metrics::moments_of(scores);
    const double deviation = std::sqrt(metrics::variance_of(moments));
    auto values = kernels::adapt(std::span(scores));
    xt::noalias(values) = (values - moments.mean) * (deviation > rounding_slack(moments.mean) ? 1 / deviation : 0);
}

}  // namespace

void add_permutation_tests(std::vector<std::vector<double>> scores, Better better, Problems::Model& model) {
    model.p = mapped(scores, [&](const std::vector<double>& own) {
        return own.empty() ? undefined : permutation_p(own.front(), std::span(own).subspan(1), better);
    });
    model.q = model.p_adjusted = model.p;
    const std::size_t draws = most_of(scores, [](const std::vector<double>& own) { return own.size(); });
    std::vector<Index> order = indices_where(
        scores.size(), [&](Index own) { return !std::isnan(model.p[own]) && scores[own].size() == draws; });

    // Westfall and Young: each problem is set against the largest of those that are no stronger than it.
    std::ranges::for_each(order, [&](Index problem) { standardise(scores[problem], better); });
    std::ranges::stable_sort(order, {}, [&](Index problem) { return scores[problem].front(); });
    std::vector<double> largest(draws, -HUGE_VAL);
    for (const Index problem : order) {
        auto maxima = kernels::adapt(std::span(largest));
        const auto own = kernels::adapt(std::span(scores[problem]));
        xt::noalias(maxima) = xt::where(own > maxima, own, maxima);
        const auto as_good = std::ranges::count_if(largest, [&](double z) { return z >= scores[problem][0] - 1e-9; });
        model.p_adjusted[problem] =
            std::max(static_cast<double>(as_good) / static_cast<double>(draws), model.p[problem]);
    }
    models::finish_corrections(std::move(order), model.p_adjusted, model.q);
}

}  // namespace foldspan::inference
