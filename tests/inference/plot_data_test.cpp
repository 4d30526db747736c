#include "data/observations.hpp"
#include "inference/summary/summary.hpp"
#include "resample/random.hpp"
#include "support/check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace foldspan;

namespace {

/// Two classes, of which the second is positive.
Observations two_classes(std::vector<double> targets) {
    return {.targets = std::move(targets), .classes = {"no", "yes"}, .positive = 1};
}

metrics::HeldOut all_rows(std::size_t rows, std::vector<double> outputs) {
    metrics::HeldOut held_out{std::vector<Index>(rows), {}, std::move(outputs)};
    std::iota(held_out.rows.begin(), held_out.rows.end(), 0);
    return held_out;
}

Plots plots_of(Observations observations, Output output, const std::vector<metrics::HeldOut>& kept) {
    metrics::StudyInfo study;
    study.observations = std::make_shared<Observations>(std::move(observations));
    return inference::plot_data(study, output, kept);
}

Plots binary_plots(const std::vector<double>& targets, const std::vector<double>& scores) {
    std::vector<double> outputs;
    for (const double score : scores) {
        outputs.insert(outputs.end(), {-score, score});
    }
    const metrics::HeldOut held_out = all_rows(targets.size(), std::move(outputs));
    return plots_of(two_classes(targets), Output::scores, std::vector{held_out});
}

}  // namespace

TEST_CASE("plot data: the curves of four scores") {
    const Plots plots = binary_plots({0, 0, 1, 1}, {0.9, 0.4, 0.6, 0.1});
    REQUIRE(plots.roc.size() == 1);
    CHECK(plots.roc[0].name == "yes");
    CHECK(plots.roc[0].area == 0.25);
    CHECK(plots.roc[0].x == std::vector<double>{0, 0.5, 0.5, 1, 1});
    CHECK(plots.roc[0].y == std::vector<double>{0, 0, 0.5, 0.5, 1});
    // The positives come second and fourth: (1/2 + 2/4) / 2.
    CHECK(plots.precision_recall.at(0).area == 0.5);
}

TEST_CASE("plot data: the ROC area is the share of pairs in order, with ties as halves") {
    Random random(2);
    std::vector<double> targets;
    std::vector<double> scores;
    for (int i = 0; i < 300; ++i) {
        targets.push_back(i % 3 == 0 ? 1 : 0);
        scores.push_back(std::round(2 * (resample::normal(random) + targets.back())));
    }
    double ordered = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
        for (std::size_t j = 0; j < scores.size(); ++j) {
            const double credit = scores[i] == scores[j] ? 0.5 : static_cast<double>(scores[i] > scores[j]);
            ordered += targets[i] > targets[j] ? credit : 0;
        }
    }
    CHECK(test::difference(binary_plots(targets, scores).roc.at(0).area, ordered / (100 * 200)) < 1e-12);
}

TEST_CASE("plot data: there is no curve for one class, or for bare labels") {
    CHECK(binary_plots({1, 1, 1}, {0.1, 0.2, 0.3}).roc.empty());
    const metrics::HeldOut labels = all_rows(2, {0, 1});
    CHECK(plots_of(two_classes({0, 1}), Output::values, std::vector{labels}).roc.empty());
}

TEST_CASE("plot data: each row's first prediction is drawn, and failed splits are passed over") {
    const metrics::HeldOut failed{{1}, {}, {}};
    const metrics::HeldOut first{{2, 0}, {}, {31, 29, 33, 11, 9, 13}};
    const metrics::HeldOut second{{0, 1}, {}, {99, 98, 100, 21, 19, 23}};
    const Plots plots =
        plots_of(data::observe_values({10, 20, 30, 40}), Output::quantiles, std::vector{failed, first, second});
    CHECK(plots.truth == std::vector<double>{10, 20, 30});
    CHECK(plots.predicted == std::vector<double>{11, 21, 31});
    CHECK(plots.low == std::vector<double>{9, 19, 29});
    CHECK(plots.high == std::vector<double>{13, 23, 33});
}

TEST_CASE("plot data: over a million rows give short curves of the right area, and a sample of all the rows") {
    constexpr std::size_t rows = 1'300'000;
    Random random(3);
    std::vector<double> targets(rows);
    std::vector<double> scores(rows);
    for (std::size_t i = 0; i < rows; ++i) {
        targets[i] = i % 10 == 0 ? 1 : 0;
        scores[i] = resample::normal(random) + targets[i];
    }
    const Plots plots = binary_plots(targets, scores);
    const Curve& roc = plots.roc.at(0);
    CHECK(roc.x.size() <= 200);
    CHECK(plots.precision_recall.at(0).x.size() <= 200);
    CHECK(roc.x.back() == 1);
    // Normal scores one standard deviation apart have an area of Phi(1 / sqrt 2).
    CHECK(test::difference(roc.area, std::erfc(-0.5) / 2) < 0.003);
    CHECK(test::difference(plots.precision_recall.at(0).y.back(), 0.1) < 1e-3);

    std::iota(targets.begin(), targets.end(), 0);
    const metrics::HeldOut held_out = all_rows(rows, targets);
    const Plots sample = plots_of({.targets = targets}, Output::values, std::vector{held_out});
    CHECK(sample.truth.size() <= 500);
    CHECK(sample.truth.size() > 490);
    CHECK(sample.truth == sample.predicted);
    CHECK(sample.truth.back() > 0.98 * rows);
}
