#include "models/core/jobs.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/trial.hpp"

#include <foldspan/foldspan.hpp>

#include <cmath>

namespace foldspan::test {
namespace {

constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();

/// Rows with a common shape, each with its own gain and offset.
Matrix spectra(std::size_t rows, std::size_t cols, Random& random) {
    Matrix features = normal_matrix(rows, cols, random);
    for (std::size_t row = 0; row < rows; ++row) {
        const double gain = 1 + random.below(100) / 50.0;
        for (std::size_t col = 0; col < cols; ++col) {
            features[row][col] =
                gain * (features[row][col] + 20 * std::sin(static_cast<double>(col))) + static_cast<double>(row);
        }
    }
    return features;
}

Dataset with_targets(const Matrix& features, bool classes, Random& random) {
    std::vector<int> labels(features.rows());
    std::vector<double> values(features.rows());
    for (std::size_t row = 0; row < features.rows(); ++row) {
        labels[row] = static_cast<int>(row % 5 % 3);
        values[row] = random.below(1000) / 1000.0;
    }
    return classes ? classes_of(features, labels) : values_of(features, values);
}

/// Checks each split against the plain fit, and returns how many of them fell back on it.
std::size_t fallbacks_of(const std::string& spec, const Dataset& data, const Plan& plan, double tolerance = 1e-8) {
    INFO(spec);
    const Model model = parse_model(spec);
    const std::vector<Split> splits = splits_of(data, plan);
    const Trial fast = try_out(model, data, splits);
    REQUIRE(fast.failures.empty());
    const Trial plain = try_out(model, data, splits, {.plain = true});
    const auto [low, high] = std::ranges::minmax(plain.outputs);
    CHECK(max_difference(fast.outputs, plain.outputs) < tolerance * (high - low));
    CHECK(try_out(model, data, std::span(splits).first(1)).outputs.front() == fast.outputs.front());

    const Labels labels = data.observations().labels();
    const auto prepared = prepare({.features = data.features(), .classes = labels.classes, .candidates = {&model, 1}});
    std::size_t fallbacks = 0;
    for (const Split& split : splits) {
        Matrix out(split.test.size(), std::max<std::size_t>(labels.classes, 1));
        Job job = models::new_job(split, {}, out.mutable_view());
        prepared->predict(labels, {&job, 1});
        fallbacks += job.context.notes.fallbacks > 0 ? 1U : 0U;
    }
    return fallbacks;
}

}  // namespace

TEST_CASE("with msc or an imputation folded in, ridge, PLS, pca and svm give the plain fit") {
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        CAPTURE(seed);
        Random random(seed, "after step");
        const bool classes = seed % 2 == 0;
        const bool imputes = seed % 4 < 2;
        const bool is_wide = seed < 12;
        const std::size_t few = 20 + random.below(15);
        const std::size_t many = 40 + random.below(40);
        Matrix features = spectra(is_wide ? few : many, is_wide ? many : few, random);
        for (std::size_t gaps = imputes ? 1 + seed % 12 * 7 : 0; gaps > 0; --gaps) {
            features[random.below(20)][random.below(20)] = missing_value;
        }
        const Dataset data = with_targets(features, classes, random);
        const Plan plan = seed % 3 == 0 ? Plan(Bootstrap{3}) : Plan(KFold{3, 1});
        const std::vector<std::string> heads =
            imputes ? std::vector<std::string>{"impute | ", "impute | scale | ", "impute | pareto | "}
                    : std::vector<std::string>{"msc | ", "msc | scale | "};
        for (const std::string& head : heads) {
            for (const char* model : {"ridge(alpha=5)", "ridge(relative_alpha=[0.1,0.01])",
                                      classes ? "plsda(components=3,balance=true)" : "pls(components=1..4)"}) {
                CHECK(fallbacks_of(head + model, data, plan) == 0);
            }
        }
        CHECK(fallbacks_of(heads.front() + "pca(components=3) | ridge(alpha=1)", data, plan) == 0);
        fallbacks_of(heads.front() + "svm(c=1,relative_gamma=1)", data, plan, 1e-4);
    }
}

TEST_CASE("pca and select, fitted from all rows, give the plain fit before any model") {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        Random random(seed, "shared step");
        const std::size_t few = 20 + random.below(15);
        const std::size_t many = 40 + random.below(40);
        const Dataset data =
            with_targets(spectra(seed < 6 ? few : many, seed < 6 ? many : few, random), seed % 2 == 0, random);
        const Plan plan = seed % 3 == 0 ? Plan(Bootstrap{3}) : Plan(KFold{3, 1});
        for (const char* spec : {"pca(components=4) | ridge(alpha=1)", "pca(components=1..3) | scale | knn(k=3)",
                                 "pca(components=3) | forest(trees=5)", "select(k=6) | ridge(alpha=[1,10])"}) {
            CHECK(fallbacks_of(spec, data, plan) == 0);
        }
    }
}

TEST_CASE("pca gives the same by Lanczos' method, and on the rows where they lie") {
    Random random(4, "shared step");
    const Dataset large = with_targets(spectra(520, 460, random), false, random);
    CHECK(fallbacks_of("pca(components=2) | ridge(alpha=1)", large, Holdout{0.1, 1}) == 0);
    const Dataset narrow = with_targets(spectra(30, 6, random), false, random);
    CHECK(fallbacks_of("pca(components=6) | ridge(alpha=1)", narrow, Bootstrap{3}) == 0);
}

TEST_CASE("pca is fitted plainly above the rank, and beside a wild held-out row") {
    Random random(3, "shared step");
    Matrix features = spectra(12, 30, random);
    CHECK(fallbacks_of("pca(components=9) | ridge(alpha=1)", with_targets(features, false, random), KFold{3, 1}) == 3);
    features[0][7] = 1e9;
    CHECK(fallbacks_of("pca(components=2) | ridge(alpha=1)", with_targets(features, false, random), KFold{3, 1}) == 3);
}

TEST_CASE("a folded imputation copes with a column that only held-out rows have, or that is constant in training") {
    for (const std::size_t cols : {12U, 60U}) {
        Random random(1, "after step");
        Matrix features = spectra(20, cols, random);
        for (std::size_t row = 1; row < features.rows(); ++row) {
            features[row][7] = missing_value;
            features[row][8] = row == 5 ? missing_value : 3;
        }
        const Dataset data = with_targets(features, false, random);
        for (const char* spec : {"impute | ridge(alpha=5)", "impute | scale | pls(components=2)"}) {
            CHECK(fallbacks_of(spec, data, KFold{4, 1}) == 0);
        }
    }
}

TEST_CASE("a flat row, or a wild value beside a missing one, is left to the plain fit") {
    for (const std::size_t cols : {12U, 60U}) {
        Random random(2, "after step");
        Matrix flat = spectra(20, cols, random);
        std::ranges::fill(flat[3], 2.5);
        CHECK(fallbacks_of("msc | pls(components=2)", with_targets(flat, false, random), KFold{4, 1}) == 4);
        Matrix wild = spectra(20, cols, random);
        wild[0][7] = 1e9;
        wild[1][7] = missing_value;
        for (const char* spec : {"impute | ridge(alpha=5)", "impute | scale | pls(components=2)"}) {
            CHECK(fallbacks_of(spec, with_targets(wild, false, random), KFold{4, 1}) > 0);
        }
    }
}

}  // namespace foldspan::test
