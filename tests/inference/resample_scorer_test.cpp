#include "inference/test_set/resample_scorer.hpp"

#include "metrics/scorer.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foldspan {
namespace {

struct Case {
    Observations observations;
    metrics::HeldOut held_out;
};

/// Coarse outputs, so that they tie; targets far from 0; and groups of uneven size.
Case random_case(std::size_t classes, Output output, bool grouped, Random& random) {
    const Index rows = 3 + random.below(60);
    const std::size_t width = output_width(output, classes);
    Case made{{.classes = std::vector<std::string>(classes), .positive = classes == 2 ? random.below(2) : 0}, {}};
    made.observations.groups.resize(grouped ? rows / 2 + 1 : 0);
    for (Index row = 0; row < rows; ++row) {
        made.observations.targets.push_back(classes > 0 ? random.below(static_cast<Index>(classes))
                                                        : 1e6 + std::round(3 * resample::normal(random)));
        made.observations.units.push_back(grouped ? random.below(rows / 2 + 1) : row);
        made.held_out.rows.push_back(row);
        std::vector<double> outputs(width);
        for (double& value : outputs) {
            value = classes > 0 ? random.below(4) + 0.5 : 1e6 + 3 * resample::normal(random);
        }
        const double sum = std::accumulate(outputs.begin(), outputs.end(), 0.0);
        for (double& value : outputs) {
            value /= output == Output::probabilities ? sum : 1;
        }
        if (output == Output::quantiles) {
            std::sort(outputs.begin() + 1, outputs.end());
        }
        made.held_out.outputs.insert(made.held_out.outputs.end(), outputs.begin(), outputs.end());
    }
    made.held_out.predicted = metrics::predicted_from({made.held_out.outputs.data(), rows, width}, output);
    return made;
}

/// The record of the drawn rows, written out and scored like any split.
std::vector<double> plain_record(const Case& given, const inference::TestedRows& rows,
                                 const inference::UnitCounts& counts, std::size_t lane,
                                 std::span<const Metric> custom) {
    metrics::SplitOutcome outcome;
    const Rows outputs = rows.scored().outputs;
    for (Index row = 0; row < rows.size(); ++row) {
        for (int copy = 0; copy < counts.view()[rows.units[row]][lane]; ++copy) {
            outcome.held_out.rows.push_back(row);
            outcome.held_out.predicted.push_back(rows.predicted[row]);
            outcome.held_out.outputs.insert(outcome.held_out.outputs.end(), outputs[row].begin(), outputs[row].end());
        }
    }
    metrics::Scorer(given.observations.labels(), rows.format.output, custom, CpuLevel::baseline).score(outcome);
    return outcome.record;
}

void check_against_plain(const Case& given, Output output, CpuLevel cpu, const Random& random) {
    const auto largest = [](const Scored& scored) { return std::ranges::max(scored.truth) + scored.outputs[0][0]; };
    metrics::StudyInfo study;
    study.observations = std::make_shared<Observations>(given.observations);
    study.custom_metrics = {{"own", Better::higher, largest}};
    const inference::ResampleScorer scorer({given.observations, output, {&given.held_out, 1}}, study.custom_metrics,
                                           cpu);
    inference::UnitCounts counts(scorer.rows().unit_count, cpu);
    counts.draw(random, 0);
    Matrix records(kernels::resample_lanes, scorer.width());
    scorer.score(counts, records.mutable_view());
    for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
        const std::vector<double> plain = plain_record(given, scorer.rows(), counts, lane, study.custom_metrics);
        for (const metrics::Measure& measure : metrics::measures_of(study, output)) {
            CAPTURE(measure.name);
            const metrics::RecordFormat& format = scorer.rows().format;
            // A calibration metric is resampled through its linear part, so it agrees only to first order.
            CHECK((measure.needs(metrics::Needs::risks) ||
                   test::difference(measure.value(format, records[lane]), measure.value(format, plain)) < 1e-9));
        }
    }
}

TEST_CASE("a resample scored from counts equals its rows written out") {
    const std::vector<std::pair<std::size_t, Output>> kinds{{0, Output::values}, {0, Output::quantiles},
                                                            {2, Output::scores}, {2, Output::probabilities},
                                                            {5, Output::scores}, {5, Output::probabilities}};
    for (const CpuLevel cpu : {CpuLevel::baseline, CpuLevel::avx2, CpuLevel::avx512}) {
        for (std::uint64_t seed = 0; cpu_supports(cpu) && seed < 60; ++seed) {
            CAPTURE(seed);
            Random random(seed, "resample scorer");
            const auto [classes, output] = kinds[seed % kinds.size()];
            check_against_plain(random_case(classes, output, seed % 12 < 6, random), output, cpu, random);
        }
    }
}

TEST_CASE("a resample without an outlier keeps the variance of the other targets") {
    const Observations observations{.targets = {1e12, 1, 2, 3, 4}, .units = {0, 1, 2, 3, 4}};
    const metrics::HeldOut held_out{{0, 1, 2, 3, 4}, {0, 1.5, 2, 2.5, 4.5}, {0, 1.5, 2, 2.5, 4.5}};
    const inference::ResampleScorer scorer({observations, Output::values, {&held_out, 1}}, {}, default_cpu_level());
    inference::UnitCounts counts(5, default_cpu_level());
    counts.leave_out(observations.units, 0);
    Matrix records(kernels::resample_lanes, scorer.width());
    scorer.score(counts, records.mutable_view());
    CHECK(scorer.rows().format.value(metrics::MetricId::r2, records[0]) == doctest::Approx(0.85).epsilon(1e-12));
}

TEST_CASE("every resample draws as many units as there are, each with the same chance") {
    constexpr std::size_t units = 37;
    constexpr std::size_t batches = 500;
    inference::UnitCounts counts(units, default_cpu_level());
    std::vector<double> totals(units);
    double left_out = 0;
    bool all_sized = true;
    for (std::size_t batch = 0; batch < batches; ++batch) {
        counts.draw(Random(1, "counts"), batch);
        for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
            std::size_t drawn = 0;
            for (std::size_t unit = 0; unit < units; ++unit) {
                drawn += counts.view()[unit][lane];
                totals[unit] += counts.view()[unit][lane];
            }
            all_sized = all_sized && drawn == units;
        }
        counts.take_out_of_bag();
        for (const kernels::LaneCounts& lanes : counts.view()) {
            left_out += std::accumulate(lanes.begin(), lanes.end(), 0.0);
        }
    }
    const auto resamples = static_cast<double>(batches * kernels::resample_lanes);
    CHECK(all_sized);
    CHECK(std::ranges::min(totals) / resamples > 0.96);
    CHECK(std::ranges::max(totals) / resamples < 1.04);
    CHECK(std::abs(left_out / resamples / units - std::pow(1 - 1.0 / units, units)) < 0.003);
}

}  // namespace
}  // namespace foldspan
