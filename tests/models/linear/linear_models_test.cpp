#include "models/core/prepare.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/serving.hpp"

#include <cmath>
#include <numbers>

namespace foldspan::test {
namespace {

/// Trains on every row but the last, and predicts that.
Split last_row_out(const Dataset& data) {
    std::vector<Index> counts(data.features().rows, 1);
    counts.back() = 0;
    return split_of(counts, {static_cast<Index>(counts.size() - 1)});
}

void check_both_paths(const Setup& setup, const Dataset& data, const Split& split,
                      const std::vector<double>& expected) {
    CHECK(max_difference(serve_fast(setup, data, split).values(), expected) < 1e-8);
    CHECK(max_difference(serve_plain(setup, data, split).values(), expected) < 1e-8);
}

/// The same data with columns of zeros, which make it wide.
Dataset widened(const Dataset& data) {
    const Rows rows = data.features();
    Matrix wide(rows.rows, rows.rows + rows.cols);
    for (std::size_t row = 0; row < rows.rows; ++row) {
        std::ranges::copy(rows[row], wide[row].begin());
    }
    return values_of(std::move(wide), data.observations().targets);
}

void check_last_row(const Setup& setup, const Dataset& data, double expected) {
    check_both_paths(setup, data, last_row_out(data), {expected});
    check_both_paths(setup, widened(data), last_row_out(data), {expected});
}

TEST_CASE("PLS ignores a constant column, and stops at the rank") {
    const std::vector<double> targets{1, 2, 2, 4, 5, 0};
    const Dataset bare = values_of(matrix_of({{1, 2}, {2, 1}, {3, 5}, {4, 3}, {5, 7}, {3, 3}}), targets);
    const Dataset sevens =
        values_of(matrix_of({{1, 2, 7}, {2, 1, 7}, {3, 5, 7}, {4, 3, 7}, {5, 7, 7}, {3, 3, 7}}), targets);
    check_last_row({{pls({.components = 1})}, true}, bare, 2.64233727);
    check_last_row({{pls({.components = 1})}, true}, sevens, 2.64233727);
    check_last_row({{pls({.components = 3})}, true}, sevens, 2.89545455);

    const Dataset line = values_of(matrix_of({{1, 2}, {2, 4}, {3, 6}, {4, 8}, {5, 10}}), {1, 3, 2, 5, 0});
    check_last_row({{pls({.components = 2})}, true}, line, 5.5);
    check_last_row({{pls({.components = 1000})}}, line, 5.5);
}

TEST_CASE("ridge's shortcut for left-out rows keeps the intercept free") {
    const Dataset data = values_of(matrix_of({{1, 0, 2, 1}, {0, 1, 1, 3}, {2, 2, 0, 1}}), {1, 2, 4});
    const std::vector<double> expected{17.0 / 6, 23.0 / 11, 13.0 / 9};
    for (Index row = 0; row < 3; ++row) {
        std::vector<Index> counts(3, 1);
        counts[row] = 0;
        check_both_paths({{ridge()}}, data, split_of(counts, {row}), {expected[row]});
    }
}

TEST_CASE("ridge without a penalty gives the shortest least-squares solution") {
    // The slope is 1.1 along (1, 2), so (0.22, 0.44) is the shortest. The query lies (1, 0) from the mean.
    const Dataset line = values_of(matrix_of({{1, 2}, {2, 4}, {3, 6}, {4, 8}, {3.5, 5}}), {1, 3, 2, 5, 0});
    check_last_row({{ridge({.alpha = 0})}}, line, 2.75 + 0.22);
}

TEST_CASE("ridge refines its solutions on nearly collinear columns, with no fallback") {
    // X is a sum of products of orthonormal cosines, with singular values from 1 down to 1e-7.
    constexpr std::size_t rows = 40;
    constexpr std::size_t cols = 8;
    const auto wave = [](std::size_t k, std::size_t i, std::size_t size) {
        const auto length = static_cast<double>(size);
        return std::cos(std::numbers::pi * static_cast<double>((2 * i + 1) * k) / (2 * length)) *
               std::sqrt((k == 0 ? 1 : 2) / length);
    };
    for (const double alpha : {1e-8, 1e-10, 1e-12}) {
        Matrix features(rows + 1, cols);
        std::vector<double> targets(rows + 1);
        double expected = 0;
        for (std::size_t k = 0; k < cols; ++k) {
            const double singular = std::pow(0.1, k);
            for (std::size_t row = 0; row <= rows; ++row) {
                const double score = row < rows ? wave(k + 1, row, rows) : 1;
                targets[row] += score;
                for (std::size_t col = 0; col < cols; ++col) {
                    features[row][col] += score * singular * wave(k, col, cols);
                }
            }
            expected += singular * singular / (singular * singular + alpha);
        }
        const Dataset data = values_of(features, targets);
        check_both_paths({{ridge({.alpha = alpha})}}, data, last_row_out(data), {expected});
        CHECK(serve_fast({{ridge({.alpha = alpha})}}, data, last_row_out(data)).notes.fallbacks == 0);
    }
}

TEST_CASE("a relative ridge penalty is a share of the training rows' sum of squares") {
    // The sum of squares is 5 and the cross product 5.5, so the slope is 5.5 / (5 + 2 * 5).
    const Dataset line = values_of(matrix_of({{1}, {2}, {3}, {4}, {100}}), {1, 3, 2, 5, 0});
    check_last_row({{ridge({.alpha = 2, .relative = true})}}, line, 2.75 + 97.5 * 5.5 / 15);
}

TEST_CASE("linear models predict the mean where there is nothing to learn") {
    const Dataset flat_features = values_of(matrix_of({{0.1}, {0.1}, {0.1}, {5}}), {1, 2, 6, 0});
    const Dataset flat_targets = values_of(matrix_of({{1}, {2}, {4}, {5}}), {0.1, 0.1, 0.1, 9});
    const Dataset one_row = values_of(matrix_of({{1}, {5}}), {7, 9});
    for (const Model& model : {ridge(), ridge({.relative = true}), ridge({.alpha = 0}), pls()}) {
        for (const bool scaled : {false, true}) {
            INFO(model.name(), ", scaled ", scaled);
            check_last_row({{model}, scaled}, flat_features, 3);
            check_last_row({{model}, scaled}, flat_targets, 0.1);
            check_last_row({{model}, scaled}, one_row, 7);
        }
    }
}

TEST_CASE("linear classifiers keep the column of a class that training lacks, and never predict it") {
    const Dataset data = classes_of(matrix_of({{0}, {1}, {9}, {10}, {6}}), {0, 0, 2, 2, 1});
    // Class 2's 0/1 column has the slope 9 / 82 about x = 5.
    check_both_paths({{plsda()}}, data, last_row_out(data), {0.5 - 9.0 / 82, 0, 0.5 + 9.0 / 82});
    check_both_paths({{ridge({.alpha = 8})}}, data, last_row_out(data), {-0.2, -1, 0.2});
    const Split one_class = split_of(std::vector<Index>{1, 1, 0, 0, 0}, {4});
    check_both_paths({{plsda(), ridge({.balance = true})}}, data, one_class, {1, 0, 0, 1, -1, -1});
}

TEST_CASE("balancing PLS-DA equals repeating the rows of the rarer classes") {
    for (const std::size_t cols : {5, 60}) {
        const Dataset data = random_classes(36, cols, 3, 1);
        std::vector<Index> once(36);
        std::vector<Index> repeated(36);
        // Class 0 keeps 12 rows, class 1 keeps 6, and class 2 keeps 4.
        for (Index row = 0; row < 36; ++row) {
            const Index share = row % 3 + 1;
            once[row] = row / 3 % share == 0 ? 1 : 0;
            repeated[row] = once[row] * share;
        }
        const Served expected = serve_plain({{plsda({.components = 3})}}, data, split_of(repeated, {4, 5}));
        check_both_paths({{plsda({.components = 3, .balance = true})}}, data, split_of(once, {4, 5}),
                         {expected.values().begin(), expected.values().end()});
    }
}

TEST_CASE("the units of features and targets do not matter to PLS or to relative ridge") {
    for (const std::size_t cols : {5, 60}) {
        const Dataset data = random_values(30, cols, 2);
        const Setup setup{{pls({.components = 4}), ridge({.alpha = 0.01, .relative = true})}};
        const Served expected = serve_plain(setup, data, last_row_out(data));
        for (const double unit : {1e-30, 1e30}) {
            Matrix features(30, cols);
            std::transform(data.features().data, data.features().data + 30 * cols, features.data(),
                           [&](double x) { return x * unit; });
            std::vector<double> targets = data.observations().targets;
            std::ranges::transform(targets, targets.begin(), [&](double y) { return y * unit; });
            const Dataset other = values_of(std::move(features), targets);
            for (const Served& served :
                 {serve_fast(setup, other, last_row_out(data)), serve_plain(setup, other, last_row_out(data))}) {
                CHECK(difference(served.values()[0] / unit, expected.values()[0]) < 1e-10);
                CHECK(difference(served.values()[1] / unit, expected.values()[1]) < 1e-10);
            }
        }
    }
}

TEST_CASE("features whose squares overflow fail a linear fit with the reason") {
    const Dataset data = values_of(matrix_of({{1e200}, {-1e200}, {3}, {4}}), {1, 2, 3, 4});
    for (const Model& model : {ridge(), pls()}) {
        CHECK_CONTAINS(serve_fast({{model}}, data, last_row_out(data)).failure, "too large");
        CHECK_CONTAINS(serve_fast({{model}}, widened(data), last_row_out(data)).failure, "too large");
    }
}

TEST_CASE("linear models name every setting, and refuse bad ones") {
    CHECK(ridge({.alpha = 1e-4}).name() == "ridge(alpha=0.0001)");
    CHECK(ridge({.relative = true, .balance = true}).name() == "ridge(alpha=1,relative=true,balance=true)");
    CHECK(pls({.components = 8}).name() == "pls(components=8)");
    CHECK(plsda({.balance = true}).name() == "plsda(components=2,balance=true)");
    CHECK_ERROR(ridge({.alpha = -1}), "alpha cannot be '-1'");
    CHECK_ERROR(ridge({.alpha = std::nan("")}), "alpha cannot be 'nan'");
    CHECK_ERROR(plsda({.components = 0}), "components cannot be '0'");
}

TEST_CASE("linear models share work across their main setting alone, and fold in only the steps that they know") {
    const Model model = ridge();
    CHECK(model.learner().shares_work_with(ridge({.alpha = 2}).learner()));
    CHECK_FALSE(model.learner().shares_work_with(ridge({.relative = true}).learner()));
    CHECK_FALSE(model.learner().shares_work_with(pls().learner()));

    const Dataset data = random_values(20, 3, 3);
    const auto accepts = [&](const std::vector<Step>& steps) {
        return model.learner().prepare({.features = data.features(), .candidates = {&model, 1}, .steps = steps}) !=
               nullptr;
    };
    CHECK(accepts({scale()}));
    CHECK(accepts({impute(), scale()}));
    CHECK_FALSE(accepts({scale(), impute()}));
    CHECK_FALSE(accepts({pca(2)}));
}

TEST_CASE("ridge on tall data plans for no copy of the features") {
    const Model model = ridge();
    const Rows shape{nullptr, 1'000'000, 50};
    const Footprint footprint = models::footprint_of({.features = shape, .candidates = {&model, 1}});
    CHECK(footprint.shared > 0);
    CHECK(footprint.shared + footprint.per_call < shape.rows * shape.cols * sizeof(double) / 4);
}

}  // namespace
}  // namespace foldspan::test
