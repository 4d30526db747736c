#include "inference/methods.hpp"
#include "inference/plans/variances.hpp"
#include "inference/stats/distributions.hpp"
#include "inference/test_set/bootstrap.hpp"

#include <cmath>

namespace foldspan::inference {
namespace {

/// A difference that is only rounding is none.
double difference_of(double a, double b) { return std::abs(a - b) <= rounding_slack(a) ? 0 : a - b; }

double mean_difference(const Measure& measure, const ModelOutcomes& a, const ModelOutcomes& b,
                       std::span<const std::size_t> splits) {
    std::vector<double> differences = mapped(splits, [&](std::size_t split) {
        return measure.value(a.format(), a.records()[split]) - measure.value(b.format(), b.records()[split]);
    });
    std::erase_if(differences, [](double difference) { return !std::isfinite(difference); });
    return sum_over(differences, std::identity()) / static_cast<double>(differences.size());
}

void test_by_mcnemar(Comparison& comparison, const Measure& measure, const TestedRows& a, const TestedRows& b,
                     double level) {
    Disagreements counts{.rows = static_cast<double>(a.size())};
    for (std::size_t row = 0; row < a.size(); ++row) {
        const bool a_right = a.predicted[row] == a.truth[row];
        const bool b_right = b.predicted[row] == b.truth[row];
        counts.only_a += a_right && !b_right ? 1 : 0;
        counts.only_b += b_right && !a_right ? 1 : 0;
    }
    if (measure.is(MetricId::error_rate)) {
        std::swap(counts.only_a, counts.only_b);
    }
    comparison.p =
        method_of(comparison.test) == Method::mcnemar ? mcnemar_exact_p(counts) : mcnemar_chi_square_p(counts);
    set_ends(comparison, paired_share_interval(counts, level));
}

void test_by_delong(Comparison& comparison, const TestedRows& a, const TestedRows& b, double level) {
    const double error = std::sqrt(delong_variance(a.scored(), b.scored()));
    if (std::isnan(error)) {
        comparison.note = "the DeLong test needs two rows of each class";
        return;
    }
    const double difference = comparison.difference;
    set_ends(comparison, normal_interval(difference, error, level, {-1, 1}));
    comparison.p = difference == 0 ? 1 : 2 * (error > 0 ? normal_cdf(-std::abs(difference) / error) : 0);
}

/// A model's replicates of the main metric, made once however many others it is compared with.
struct Replicates {
    std::vector<std::size_t> splits;
    std::vector<double> values;

    std::span<const double> on(const StudyInfo& study, const ModelOutcomes& model,
                               const std::vector<std::size_t>& wanted) {
        if (splits != wanted) {
            const Measure measure = main_measure(study);
            values = TestSetBootstrap(study, model, wanted, measure.name).replicates(measure);
            splits = wanted;
        }
        return values;
    }
};

void test_by_resampling(Comparison& comparison, std::span<const double> a, std::span<const double> b, double level) {
    std::vector<double> differences(a.size());
    std::ranges::transform(a, b, differences.begin(), difference_of);
    comparison.p = percentile_p(differences);
    set_ends(comparison, percentile_interval(std::move(differences), level));
    if (std::isnan(comparison.p)) {
        comparison.note = "the metric could not be scored on resamples";
    }
}

/// A test set cannot show that two classifiers are equal: they may differ on as large a share as it could have missed.
void widen_if_flat(Comparison& comparison, const Scale& scale, double level) {
    if (scale.is_share() && comparison.high - comparison.low <= rounding_slack(1)) {
        const double reach = 1 - scale.around(1, 0, normal_quantile(upper_end(level))).low;
        const double most = 1 - scale.clipped({-1, 1}).low;
        set_ends(comparison,
                 {std::max(comparison.difference - reach, -most), std::min(comparison.difference + reach, most)});
    }
}

Comparison compare_pair(const StudyInfo& study, const ModelOutcomes& a, const ModelOutcomes& b, Replicates& of_a,
                        Replicates& of_b) {
    const Statistics& statistics = study.statistics;
    const Measure measure = main_measure(study);
    Comparison comparison{
        .a = a.model().name, .b = b.model().name, .metric = std::string(measure.name), .test = statistics.compare};
    const std::vector<std::size_t> splits = usable_splits({&a, &b});
    comparison.difference = mean_difference(measure, a, b, splits);
    if (std::isnan(comparison.difference)) {
        comparison.note = splits.empty() ? "a model failed" : "the metric is undefined for one of the models";
        return comparison;
    }
    const TestedRows rows = tested_rows(study, a, splits.front());
    if (rows.unit_count < 2) {
        comparison.note = "a test needs two or more independent test samples or groups";
        return comparison;
    }
    if (method_of(comparison.test) == Method::paired_bootstrap) {
        test_by_resampling(comparison, of_a.on(study, a, splits), of_b.on(study, b, splits), statistics.level);
    } else if (method_of(comparison.test) == Method::delong) {
        test_by_delong(comparison, rows, tested_rows(study, b), statistics.level);
    } else {
        test_by_mcnemar(comparison, measure, rows, tested_rows(study, b), statistics.level);
    }
    widen_if_flat(comparison, Scale::of(measure, rows.effective_units()), statistics.level);
    if (comparison.difference == 0 && predict_alike(a, b, !measure.of_labels())) {
        comparison.note = "identical predictions";
    }
    return comparison;
}

}  // namespace

std::vector<Comparison> compare_all_on_test_set(const StudyInfo& study, std::span<const ModelOutcomes> models) {
    std::vector<Replicates> replicates(models.size());
    std::vector<Comparison> comparisons;
    for (std::size_t a = 0; a < models.size(); ++a) {
        for (std::size_t b = a + 1; b < models.size(); ++b) {
            comparisons.push_back(compare_pair(study, models[a], models[b], replicates[a], replicates[b]));
        }
    }
    return comparisons;
}

}  // namespace foldspan::inference
