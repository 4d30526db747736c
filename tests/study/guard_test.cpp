#include "support/runs.hpp"

#include <foldspan/fit.hpp>
#include <foldspan/linear.hpp>

#include <algorithm>
#include <cmath>

namespace foldspan::test {
namespace {

using enum RowFlag;

FittedModel guarded(const Dataset& data, const std::string& spec) {
    return fit(data, parse_model(spec), {.intervals = {.method = IntervalMethod::none}});
}

double flagged(const FittedModel& model, Rows rows) {
    return static_cast<double>(std::ranges::count(model.predict(view_of(rows)).flags, unlike_training));
}

/// Noise of the spectra's own mean and spread, zeros, and each spectrum reversed.
Matrix nonsense_like(Rows spectra) {
    Random random(1);
    Matrix rows = normal_matrix(2 * spectra.rows + 1, spectra.cols, random);
    for (std::size_t row = 0; row < spectra.rows; ++row) {
        const auto [low, high] = std::ranges::minmax(spectra[row]);
        for (double& value : rows[row]) {
            value = (low + high) / 2 + value * (high - low) / 4;
        }
        std::ranges::reverse_copy(spectra[row], rows[spectra.rows + row].begin());
    }
    std::ranges::fill(rows[rows.rows() - 1], 0.0);
    return rows;
}

TEST_CASE("on real spectra, the guard passes held-out samples and flags noise, zeros and reversed spectra") {
    const std::vector<std::array<std::string, 3>> cases{
        {"tecator", "fat", "pls(components=19)"},
        {"tecator", "grade", "snv | forest(trees=3)"},
        {"olive_oil_ftir", "origin", "snv | plsda(components=8)"},
        {"wine_ftir", "variety", "scale | select(k=20) | ridge"},
        {"fresh_meat_ftir", "meat", "savgol(deriv=1) | plsda(components=5)"}};
    for (const auto& [name, target, spec] : cases) {
        const auto file = real_file(name);
        if (!file) {
            continue;
        }
        INFO(name, ": ", spec);
        ReadOptions options{.target = target, .group = name == "wine_ftir" ? "bottle" : "sample"};
        options.ignore.resize(name == "tecator" ? 1 : 0, target == "fat" ? "grade" : "fat");
        const Dataset data = read_dataset(*file, options);
        double alarms = 0;
        for (Index fold = 0; fold < 10; ++fold) {
            const auto is_held = [&](Index row) { return data.observations().units[row] % 10 == fold; };
            const FittedModel model = guarded(rows_where(data, std::not_fn(is_held)), spec);
            const Dataset held = rows_where(data, is_held);
            alarms += flagged(model, held.features());
            const Matrix nonsense = nonsense_like(held.features());
            CHECK(flagged(model, nonsense.view()) == nonsense.rows());
        }
        CHECK(alarms / static_cast<double>(data.features().rows) <= 0.05);
    }
}

TEST_CASE("the guard flags every spectrum of another food") {
    const auto oils = real_file("olive_oil_ftir");
    const auto meats = real_file("fresh_meat_ftir");
    if (!oils || !meats) {
        return;
    }
    // The two were measured at the same wavenumbers in this range.
    ReadOptions options{.target = "1", .group = "sample", .features = {"1005..1868"}};
    for (const auto& [own, other] : {std::pair(*oils, *meats), std::pair(*meats, *oils)}) {
        for (const char* spec : {"plsda(components=8,probability=true)", "snv | forest(trees=3)"}) {
            const FittedModel model = guarded(read_dataset(own, options), spec);
            CHECK(flagged(model, model.read_new(other).features()) == 120);
        }
    }
}

TEST_CASE("false alarms come at the guard's rate, for new groups too") {
    constexpr std::size_t data_sets = 150;
    for (const Index copies : {1U, 3U}) {
        double alarms = 0;
        for (std::uint64_t seed = 0; seed < data_sets; ++seed) {
            const Dataset units = random_values(39, 6, seed);
            std::vector<Index> rows(std::size_t{39} * copies);
            std::ranges::generate(rows, [row = Index{0}]() mutable { return row++ % 39; });
            const Dataset data =
                values_of(gather(units.features(), rows), gather(units.observations().labels().targets, rows))
                    .grouped_by(std::vector<int>(rows.begin(), rows.end()));
            alarms += flagged(guarded(data, "pls(components=2)"), random_values(100, 6, 1000 + seed).features());
        }
        // One in 40, less a little because the last fit has more rows than those that set the limits.
        CHECK(alarms / (100 * data_sets) < 0.03);
        CHECK(alarms / (100 * data_sets) > 0.012);
    }
}

TEST_CASE("gaps are flagged and counted, and a row without values gets no prediction") {
    const FeatureColumns columns{.positions = {undefined, 900, 902}};
    const std::vector<double> rows{0,         0, 0,         0,         undefined, 0,  undefined, undefined,
                                   undefined, 1, undefined, undefined, 50,        50, -50};
    for (const Dataset& data : {random_values(60, 3, 1), random_classes(60, 3, 2, 1, 1)}) {
        for (const char* spec : {"ridge(alpha=1)", "impute | forest(trees=2)", "baseline"}) {
            const PredictedRows predicted =
                fit(data.with_columns(columns), parse_model(spec)).predict(view(rows.data(), 5, 3));
            CHECK(predicted.flags ==
                  std::vector{none, missing_values, missing_values, missing_values, unlike_training});
            CHECK(std::isfinite(predicted.prediction[1]));
            CHECK(std::isnan(predicted.prediction[2]));
            CHECK(std::isnan(predicted.prediction[3]));
            CHECK(std::isnan(predicted.high[3]));
            REQUIRE(predicted.warnings.size() == 3);
            CHECK_CONTAINS(predicted.warnings[0],
                           "1 of 5 rows flagged as unlike the training rows: row 4 (counted from 0).");
            CHECK_CONTAINS(predicted.warnings[1], "1 of 5 rows flagged for missing values: row 1 (counted from 0).");
            CHECK_CONTAINS(predicted.warnings[2],
                           "2 of 5 rows flagged for having no values: rows 2 and 3 (counted from 0).");
        }
    }
    const FittedModel model = fit(random_values(60, 3, 1), ridge());
    CHECK(std::isnan(model.predict(view(&rows[6], 1, 3)).prediction.at(0)));
}

TEST_CASE("a fit says when its guard is absent, or is widened by one odd training row") {
    CHECK_CONTAINS(guarded(random_values(2, 3, 1), "baseline").summary().warnings.at(0), "has no guard");
    Random random(1);
    Matrix features = normal_matrix(40, 5, random);
    CHECK(guarded(values_of(features, std::vector(40, 1.0)), "ridge(alpha=1)").summary().warnings.empty());
    features[17][2] = 1000;
    CHECK_CONTAINS(guarded(values_of(features, std::vector(40, 1.0)), "ridge(alpha=1)").summary().warnings.at(0),
                   "Training row 17 (counted from 0) lies far from all others");
}

}  // namespace
}  // namespace foldspan::test
