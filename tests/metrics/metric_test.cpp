#include "kernels/reducers.hpp"
#include "metrics/scorer.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/reference.hpp"

#include <foldspan/result.hpp>

#include <numeric>

namespace foldspan::test {
namespace {

using Numbers = std::vector<double>;

double of_labels(std::string_view name, const Numbers& truth, const Numbers& predicted, std::size_t positive = 1) {
    return metric(name).score({.truth = truth, .predicted = predicted, .classes = 2, .positive = positive});
}

double of_values(std::string_view name, const Numbers& truth, const Numbers& predicted) {
    return metric(name).score({.truth = truth, .predicted = predicted});
}

double of_scores(std::string_view name, const Numbers& truth, const Numbers& scores) {
    Numbers outputs;
    for (const double score : scores) {
        outputs.insert(outputs.end(), {-score, score});
    }
    const Rows rows{outputs.data(), scores.size(), 2};
    return metric(name).score({truth, metrics::predicted_from(rows, Output::scores), rows, Output::scores, 2, 1});
}

std::vector<CpuLevel> levels() {
    std::vector<CpuLevel> found{CpuLevel::baseline, CpuLevel::avx2, CpuLevel::avx512};
    std::erase_if(found, [](CpuLevel level) { return !cpu_supports(level); });
    return found;
}

/// One case of tests/reference/metrics.py.
struct Case {
    Case(const Reference& reference, const std::string& name)
        : truth(reference.numbers(name + ".truth")), outputs(reference.numbers(name + ".outputs")) {
        const std::size_t width = outputs.size() / truth.size();
        const bool values = name == "values" || name == "offset";
        format = {values ? 0 : width, width == 2 ? 1U : 0U, values ? Output::quantiles : Output::probabilities};
        predicted = metrics::predicted_from({outputs.data(), truth.size(), width}, format.output);
    }

    [[nodiscard]] Scored rows(std::size_t first, std::size_t count) const {
        const std::size_t width = output_width(format.output, format.classes);
        return {std::span(truth).subspan(first, count),
                std::span(predicted).subspan(first, count),
                {outputs.data() + first * width, count, width},
                format.output,
                format.classes,
                format.positive};
    }

    [[nodiscard]] metrics::SplitOutcome score(CpuLevel cpu, std::span<const Metric> custom = {},
                                              std::string_view only = {}) const {
        metrics::SplitOutcome outcome;
        outcome.held_out = {std::vector<Index>(truth.size()), predicted, outputs};
        std::iota(outcome.held_out.rows.begin(), outcome.held_out.rows.end(), Index{0});
        metrics::Scorer({truth, format.classes, format.positive}, format.output, custom, cpu, only).score(outcome);
        return outcome;
    }

    Numbers truth;
    Numbers outputs;
    Numbers predicted;
    metrics::RecordFormat format;
};

constexpr std::array case_names{"two", "many_rows", "four", "absent", "ignored", "values", "offset"};

TEST_CASE("every metric matches scikit-learn, alone and from a record, at every CPU level") {
    const Reference reference("metrics");
    for (const std::string name : case_names) {
        const Case data(reference, name);
        for (const metrics::MetricInfo& info : metrics::metrics_for(data.format.classes, data.format.output)) {
            INFO(name, " ", info.name);
            const double expected = reference.number(name + "." + std::string(info.name));
            // Under a large offset, NumPy's slope has fewer digits. So has an iterated fit.
            const double tolerance = info.name == "slope" || info.name.starts_with("calibration") ? 1e-10 : 1e-12;
            CHECK(difference(metric(info.name).score(data.rows(0, data.truth.size())), expected) < tolerance);
            for (const CpuLevel cpu : levels()) {
                CHECK(difference(data.format.value(info.id, data.score(cpu).record), expected) < tolerance);
                CHECK(difference(data.format.value(info.id, data.score(cpu, {}, info.name).record), expected) <
                      tolerance);
            }
        }
        Numbers confusion(data.format.classes * data.format.classes);
        for (const metrics::ConfusionCell& cell : data.score(CpuLevel::baseline).confusion) {
            confusion[cell.truth * data.format.classes + cell.predicted] += cell.count;
        }
        CHECK((confusion.empty() || confusion == reference.numbers(name + ".confusion")));
    }
}

TEST_CASE("pooled parts score as the whole does, and a row sum as the kernel does") {
    const Reference reference("metrics");
    for (const std::string name : case_names) {
        const Case data(reference, name);
        const metrics::RecordFormat& format = data.format;
        const std::size_t rows = data.truth.size();
        Numbers pooled(format.width());
        Numbers part(format.width());
        for (std::size_t first = 0; first < rows; first += 7) {
            format.fill(part, data.rows(first, std::min<std::size_t>(7, rows - first)), default_cpu_level());
            format.pool(pooled, part);
        }
        for (const metrics::RowSum& sum :
             format.classes == 0 ? metrics::error_sums() : std::span<const metrics::RowSum>()) {
            double total = 0;
            for (std::size_t row = 0; row < rows; ++row) {
                total += sum.term(data.rows(0, rows), row);
            }
            CHECK(difference(total, pooled[sum.field]) <= 1e-9 * (std::isfinite(total) ? std::abs(total) : 0));
        }
        for (const metrics::MetricInfo& info : metrics::metrics_for(format.classes, format.output)) {
            INFO(name, " ", info.name);
            const double whole =
                metrics::needs_all_rows(info) ? undefined : reference.number(name + "." + std::string(info.name));
            CHECK(difference(format.value(info.id, pooled), whole) < 1e-9);
        }
    }
}

TEST_CASE("a record knows the variance of its rows' losses") {
    const Reference reference("metrics");
    for (const std::string name : {"two", "four", "values"}) {
        const Case data(reference, name);
        for (const metrics::MetricInfo& info : metrics::metrics_for(data.format.classes, data.format.output)) {
            if (!info.row_mean) {
                continue;
            }
            kernels::Moments each;
            for (std::size_t row = 0; row < data.truth.size(); ++row) {
                each = metrics::merged(each, {1, metric(info.name).score(data.rows(row, 1)), 0});
            }
            INFO(name, " ", info.name);
            CHECK(data.format.row_variance(info.id, data.score(default_cpu_level()).record) ==
                  doctest::Approx(each.squares / (each.count - 1)).epsilon(1e-10));
        }
    }
}

TEST_CASE("small cases of classes give what arithmetic gives") {
    const Numbers truth{0, 0, 0, 0, 1, 1, 1, 0, 0, 1};
    const Numbers predicted{0, 0, 0, 1, 1, 1, 0, 0, 0, 1};
    CHECK(of_labels("accuracy", truth, predicted) == 0.8);
    for (const char* name : {"precision", "recall", "f1"}) {
        CHECK(of_labels(name, truth, predicted, 0) == doctest::Approx(5.0 / 6));
        CHECK(of_labels(name, truth, predicted, 1) == 0.75);
    }
    CHECK(of_labels("mcc", truth, predicted) == doctest::Approx(7.0 / 12));
    CHECK(of_labels("f1", {1, 1, 0, 0}, {0, 0, 1, 0}) == 0);
    CHECK(of_labels("mcc", {0, 1, 1, 0}, {1, 1, 1, 1}) == 0);
    CHECK(std::isnan(of_labels("mcc", {1, 1}, {1, 0})));
}

TEST_CASE("ignoring a rare class looks good by accuracy alone") {
    Numbers truth(1000);
    std::fill_n(truth.begin(), 50, 1);
    const Numbers common(1000);
    CHECK(of_labels("accuracy", truth, common) == 0.95);
    for (const char* name : {"recall", "f1", "mcc"}) {
        CHECK(of_labels(name, truth, common) == 0);
    }
    CHECK(std::isnan(of_labels("precision", truth, common)));
}

TEST_CASE("MCC survives counts whose product overflows an integer") {
    Numbers truth(200'000);
    Numbers predicted(200'000);
    std::fill_n(truth.begin(), 100'000, 1);
    std::fill_n(predicted.begin() + 10'000, 100'000, 1);
    CHECK(difference(of_labels("mcc", truth, predicted), 0.8) < 1e-15);
}

TEST_CASE("AUC keeps its direction, and needs both classes") {
    CHECK(of_scores("auc", {0, 0, 1, 1}, {0.9, 0.4, 0.6, 0.1}) == 0.25);
    CHECK(of_scores("auc", {0, 1, 1}, {0.5, 0.5, 0.5}) == 0.5);
    CHECK(std::isnan(of_scores("auc", {1, 1, 1}, {0.1, 0.2, 0.3})));
    CHECK(std::isnan(of_scores("auc", {0, 1}, {0.1, undefined})));
    CHECK(std::isnan(of_scores("log_loss", {0, 1}, {0.1, 0.2})));
    CHECK(std::isnan(of_labels("auc", {0, 1}, {0, 1})));
}

TEST_CASE("small cases of values give what arithmetic gives") {
    const Numbers truth{0, 2.5, 5, 10};
    const Numbers predicted{0.5, 2, 5.5, 11};
    CHECK(of_values("mae", truth, predicted) == 0.625);
    CHECK(difference(of_values("rmse", truth, predicted), 0.6614) < 1e-4);
    CHECK(of_values("r2", truth, predicted) == doctest::Approx(0.968));
    CHECK(of_values("bias", truth, predicted) == 0.375);
    for (const char* name : {"mape", "mpe", "relative_accuracy"}) {
        CHECK(std::isnan(of_values(name, truth, predicted)));
        CHECK(std::isnan(of_values(name, truth, truth)));
    }
    CHECK(of_values("r2", {1, 2, 3}, {2, 2, 2}) == 0);
    CHECK(std::isnan(of_values("r2", {0.1, 0.1, 0.1}, {0.1, 0.1, 0.2})));
    CHECK(std::isnan(of_values("mae", {}, {})));
}

TEST_CASE("a constant target stays exactly constant when pooled") {
    const metrics::RecordFormat format;
    const Numbers truth(13, 0.1);
    const Numbers predicted(13, 0.2);
    Numbers pooled(format.width());
    Numbers part(format.width());
    for (std::size_t rows = 1; rows <= truth.size(); ++rows) {
        format.fill(part, {std::span(truth).first(rows), std::span(predicted).first(rows)}, default_cpu_level());
        format.pool(pooled, part);
        CHECK(pooled[metrics::field::target_squares] == 0);
    }
}

TEST_CASE("a metric refuses a wrong name, shape or class, and is undefined for another task") {
    CHECK_ERROR(metric("acuracy"), "Did you mean 'accuracy'");
    ModelResult result;
    result.metrics.emplace_back().name = "mae";
    CHECK_ERROR(result.metric("auc"), "mae");
    CHECK_ERROR(of_values("mae", {1, 2}, {1}), "one prediction");
    CHECK_ERROR(of_labels("accuracy", {0, 2}, {0, 1}), "class indices below 2");
    CHECK(std::isnan(of_values("accuracy", {1}, {1})));
    for (const metrics::MetricInfo& info : metrics::all_metrics()) {
        CHECK(&metrics::metric_info(info.id) == &info);
    }
}

TEST_CASE("the first of equal scores wins") {
    const Numbers scores{1, 3, 3, 2, 2, 2, 0, 1, 5};
    CHECK(metrics::predicted_from({scores.data(), 3, 3}, Output::scores) == Numbers{1, 0, 2});
    CHECK(metrics::predicted_from({scores.data(), 3, 3}, Output::quantiles) == Numbers{1, 2, 0});
}

TEST_CASE("a class that a model has marked is predicted, and its probabilities are restored") {
    Numbers shares{-0.7, 0.3, 0.7, 0.3, 0.1, -0.9};
    CHECK(metrics::take_decisions({shares.data(), 3, 2}, Output::probabilities) == Numbers{1, 0, 0});
    CHECK(shares == Numbers{0.7, 0.3, 0.7, 0.3, 0.1, 0.9});
}

TEST_CASE("a prediction that is no number fails its split, and a metric that throws is only undefined") {
    Case data(Reference("metrics"), "values");
    const Metric throwing{"odd", Better::lower, [](const Scored& /*scored*/) -> double { throw Error("no"); }};
    const auto spared = data.score(CpuLevel::baseline, {&throwing, 1});
    CHECK(spared.failure.empty());
    CHECK(std::isnan(spared.record.back()));
    CHECK_CONTAINS(spared.notes.warnings.at(0), "'odd' failed: no");
    CHECK(data.score(CpuLevel::baseline, {&throwing, 1}, "mae").notes.warnings.empty());
    data.outputs[2] = HUGE_VAL;
    CHECK(data.score(CpuLevel::baseline).failure.empty());
    data.predicted[0] = HUGE_VAL;
    CHECK_CONTAINS(data.score(CpuLevel::baseline).failure, "not a finite number");
    CHECK(data.score(CpuLevel::baseline).record.empty());
}

kernels::Moments plain_moments(const double* values, std::size_t count) {
    Numbers present(values, values + count);
    std::erase_if(present, [](double value) { return std::isnan(value); });
    kernels::Moments moments{.count = static_cast<double>(present.size())};
    for (const double value : present) {
        moments.mean += value / moments.count;
    }
    for (const double value : present) {
        moments.squares += (value - moments.mean) * (value - moments.mean);
    }
    return moments;
}

kernels::ErrorSums plain_error_sums(const double* truth, const double* predicted, const double* /*weights*/,
                                    std::size_t count) {
    kernels::ErrorSums sums;
    for (std::size_t i = 0; i < count; ++i) {
        const double error = predicted[i] - truth[i];
        sums.error += error;
        sums.absolute += std::abs(error);
        sums.squared += error * error;
        sums.relative += error / truth[i];
        sums.absolute_relative += std::abs(error / truth[i]);
        sums.fourth_power += (error * error) * (error * error);
    }
    return sums;
}

kernels::Areas plain_areas(const double* positives, std::size_t positive_count, const double* negatives,
                           std::size_t negative_count) {
    kernels::Areas areas;
    for (const double threshold : std::span(positives, positive_count)) {
        const auto is_hit = [&](double score) { return score >= threshold; };
        const auto true_hits = static_cast<double>(std::count_if(positives, positives + positive_count, is_hit));
        const auto false_hits = static_cast<double>(std::count_if(negatives, negatives + negative_count, is_hit));
        const auto ties = static_cast<double>(std::count(negatives, negatives + negative_count, threshold));
        areas.roc += 1 - (false_hits - ties / 2) / static_cast<double>(negative_count);
        areas.precision += true_hits / (true_hits + false_hits);
    }
    return {areas.roc / static_cast<double>(positive_count), areas.precision / static_cast<double>(positive_count)};
}

TEST_CASE("the vectorised reducers agree with plain loops at every length") {
    Random random(3);
    for (std::size_t count = 1; count < 40; ++count) {
        Matrix values = normal_matrix(3, count, random);
        for (double& value : values[2]) {
            value = random.below(4) == 0 ? undefined : value;
        }
        const auto all = [&](const kernels::ReducerKernels& kernels) {
            const kernels::Moments moments = kernels.moments(values[2].data(), count);
            const kernels::ErrorSums sums = kernels.error_sums(values[0].data(), values[1].data(), nullptr, count);
            const kernels::Areas areas = kernels.areas_by_counting(values[0].data(), count, values[1].data(), count);
            return Numbers{moments.count,     moments.mean, moments.squares, sums.error,
                           sums.absolute,     sums.squared, sums.relative,   sums.absolute_relative,
                           sums.fourth_power, areas.roc,    areas.precision};
        };
        for (const CpuLevel cpu : levels()) {
            CHECK(max_difference(all(kernels::reducers_kernels(cpu)),
                                 all({plain_moments, plain_error_sums, plain_areas})) < 1e-10);
        }
    }
}

}  // namespace
}  // namespace foldspan::test
