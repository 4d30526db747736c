#include "models/compose/pipeline.hpp"
#include "models/core/chain.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/trial.hpp"

#include <foldspan/linear.hpp>

#include <cmath>

namespace foldspan::test {
namespace {

using Values = std::vector<double>;
const double gap = std::nan("");

/// The cells of `rows` after a step that was fitted to them.
Values after(const Step& step, const std::vector<Values>& rows, Values targets = {}, std::vector<Index> counts = {}) {
    const Matrix features = matrix_of(rows);
    targets.resize(rows.size());
    counts.resize(rows.size(), 1);
    Context context;
    models::Transformed out;
    models::fit_chain({&step, 1}, {{.targets = targets}, features.view(), counts}, context, out);
    return models::as_array(out.features);
}

/// Changes nothing, and counts its fits.
class Counted final : public Transformer {
public:
    Counted(bool is_row_wise, int& fits) : row_wise_(is_row_wise), fits_(&fits) {}

    [[nodiscard]] std::string identity() const override { return row_wise_ ? "once" : "each"; }
    [[nodiscard]] bool row_wise() const override { return row_wise_; }
    [[nodiscard]] std::unique_ptr<FittedStep> fit(const Training& training, Context& context) const override {
        ++*fits_;
        return impute()->fit(training, context);
    }

private:
    bool row_wise_;
    int* fits_;
};

Model throwing(const std::function<void()>& action) {
    return make_model({.identity = "throws", .regression = Output::values}, [=](const Training&, Context&) {
        action();
        return Predictor();
    });
}

}  // namespace

TEST_CASE("scale does not take rounding for variance, nor small units for rounding") {
    const double root = std::sqrt(1.5);
    CHECK(max_difference(after(scale(), {{.1, 1e-12}, {.1, 2e-12}, {.1, 3e-12}}), Values{0, -root, 0, 0, 0, root}) <
          1e-12);
    CHECK(after(scale(), {{.1 + .2}, {.3}, {.3}}) == Values{0, 0, 0});
    CHECK(after(scale(), {{1e12}, {1e12 + 2}}) == Values{-1, 1});
    CHECK(after(scale(), std::vector<Values>(5000, {0.1})) == Values(5000, 0.0));
    CHECK(max_difference(after(scale(), {{0}, {5}}, {}, {4, 1}), Values{-0.5, 2}) < 1e-15);
}

TEST_CASE("impute fills a gap with the weighted mean, and an empty column with 0") {
    CHECK(after(impute(), {{1, gap}, {gap, gap}, {5, gap}}, {}, {3, 1, 1}) == Values{1, 0, 2, 0, 5, 0});
}

TEST_CASE("steps give finite numbers for flat rows and columns") {
    CHECK(after(snv(), {{.1, .1, .1}}) == Values{0, 0, 0});
    CHECK(max_difference(after(msc(), {{0, 2, 4}, {4, 4, 4}}), Values{2, 3, 4, 3, 3, 3}) < 1e-14);
    CHECK(max_difference(after(msc(), {{0, 1, 2}, {2, 1, 0}}), Values{0, 1, 2, 2, 1, 0}) < 1e-14);
    CHECK(after(pca(2), {{.1, 7}, {.1, 7}, {.1, 7}}) == Values{0, 0, 0});
    CHECK(after(select_best(1), {{1, 7}, {3, 7}, {2, 7}}, {1, 2, 3}) == Values{1, 3, 2});
}

TEST_CASE("pca stops at the rank, and keeps a column in small units") {
    CHECK(max_difference(after(pca(3), {{3, 4, 0}, {6, 8, 0}, {9, 12, 0}, {18, 24, 0}}), Values{-10, -5, 0, 15}) <
          1e-13);
    const Values scores = after(pca(2), {{1e4, 1e-6}, {1e4, -1e-6}, {-1e4, 1e-6}, {-1e4, -1e-6}});
    REQUIRE(scores.size() == 8);
    CHECK(difference(scores[1], 1e-6) < 1e-15);
}

TEST_CASE("select keeps a perfect column, and all columns if there are too few") {
    CHECK(after(select_best(1), {{1, -2}, {3, -4}, {2, -6}}, {1, 2, 3}) == Values{-2, -4, -6});
    const Dataset data = random_values(10, 3, 0);
    const Trial trial = try_out(pipeline({select_best(5)}, ridge()), data, splits_of(data, Holdout{.repeats = 1}));
    CHECK(trial.warnings == std::vector<std::string>{"select(k=5) gets only 3 features, and keeps them all"});
}

TEST_CASE("savgol of the highest order gives the derivatives of a polynomial") {
    for (const std::size_t window : {std::size_t{13}, std::size_t{41}}) {
        Values power(41);
        Values slope(power.size());
        for (std::size_t i = 0; i < power.size(); ++i) {
            const double x = static_cast<double>(i) / 20 - 1;
            power[i] = std::pow(x, 12);
            slope[i] = 12 * std::pow(x, 11) / 20;
        }
        CHECK(max_difference(after(savgol({window, 12, 1}), {power}), slope) < 1e-10);
    }
}

TEST_CASE("a step that cannot take the data names the row, the column and the remedy") {
    Matrix features(300, 2);
    std::fill_n(features.data(), 600, 1.0);
    features[270][1] = -0.5;
    Source source{.features = {"850", "852"}};
    for (Index row = 0; row < 300; ++row) {
        source.row_numbers.push_back(2 * row);
    }
    const Dataset data = values_of(std::move(features), Values(300)).with_source(source);
    const Model leading = pipeline({logarithm()}, ridge());
    CHECK_ERROR(models::check_leading_steps(leading, data), "row 540 (counted from 0), column '852' is -0.5");
    CHECK_ERROR(models::check_leading_steps(leading, data), "Give an offset");
    CHECK_NOTHROW(models::check_leading_steps(pipeline({logarithm(1)}, ridge()), data));
    CHECK_ERROR(models::check_leading_steps(pipeline({savgol()}, ridge()), data), "wider than the 2 features");
    CHECK_ERROR(models::check_leading_steps(pipeline({snv()}, ridge()), random_values(5, 1, 0)), "at least 2 features");

    // Further in, the step sees copies of some rows, whether they train or test.
    const auto splits = splits_of(data, KFold{.folds = 3, .repeats = 1});
    for (const Model& model : {pipeline({impute(), logarithm()}, ridge()), pipeline({impute()}, leading)}) {
        for (const bool plain : {false, true}) {
            const Trial trial = try_out(model, data, splits, {.plain = plain});
            CHECK(trial.failures.size() == 3);
            for (const std::string& failure : trial.failures) {
                CHECK_CONTAINS(failure, "row 270, feature 1");
            }
        }
    }
}

TEST_CASE("leading row-wise steps run once, and other steps once a split for all candidates") {
    int once = 0;
    int each = 0;
    const std::vector<Step> steps{std::make_shared<Counted>(true, once), std::make_shared<Counted>(false, each)};
    const std::vector<Model> candidates{pipeline(steps, pls({1})), ridge(), pipeline(steps, ridge()), baseline(),
                                        pipeline(steps, pls({2}))};
    const Dataset data = random_values(20, 4, 1);
    const auto prepared = prepare({.features = data.features(), .candidates = candidates});
    const std::vector<std::size_t> wanted{1, 2, 4};
    for (const Split& split : splits_of(data, Bootstrap{3})) {
        Matrix out(wanted.size() * split.test.size(), 1);
        Job job{.split = &split, .candidates = wanted, .out = out.mutable_view()};
        prepared->predict(data.observations().labels(), {&job, 1});
        Values expected;
        for (const Model& model : {ridge(), ridge(), pls({2})}) {
            std::ranges::copy(try_out(model, data, {&split, 1}, {.plain = true}).outputs, std::back_inserter(expected));
        }
        CHECK(max_difference({out.data(), out.rows()}, expected) < 1e-10);
    }
    CHECK(once == 1);
    CHECK(each == 3);
}

TEST_CASE("baseline predicts the mean or the class shares, counting copies") {
    const std::vector<Split> splits{{{0, 1, 2}, {1, 2, 1}, {3}}};
    for (const bool plain : {false, true}) {
        CHECK(try_out(baseline(), values_of(Matrix(4, 1), {1, 2, 7, 100}), splits, {.plain = plain}).outputs ==
              Values{3});
        CHECK(try_out(baseline(), values_of(Matrix(4, 1), {.1, .1, .1, 5}), splits, {.plain = plain}).outputs ==
              Values{.1});
        CHECK(try_out(baseline(), classes_of(Matrix(4, 1), {0, 2, 2, 1}), splits, {.plain = plain}).outputs ==
              Values{.25, 0, .75});
    }
}

TEST_CASE("whatever a fit throws fails that job alone, but a stop ends the call") {
    const Dataset data = random_values(6, 1, 0);
    const auto splits = splits_of(data, KFold{.folds = 2, .repeats = 1});
    CHECK(try_out(throwing([] { throw std::logic_error("bad"); }), data, splits).failures ==
          std::vector<std::string>{"bad", "bad"});
    CHECK(try_out(throwing([] { throw std::logic_error(""); }), data, splits).failures.size() == 2);
    CHECK_CONTAINS(try_out(throwing([] { throw 7; }), data, splits).failures.at(0), "not a std::exception");
    CHECK_THROWS_AS(try_out(throwing([] { throw Stopped(); }), data, splits), Stopped);
}

TEST_CASE("a model that is declared wrongly is refused at once") {
    const auto fit = [](const Training&, Context&) { return Predictor(); };
    CHECK_ERROR(Model(nullptr), "null pointer");
    CHECK_ERROR(make_model({.regression = Output::values}, fit), "no identity");
    CHECK_ERROR(make_model({.identity = "a"}, fit), "no usable output");
    CHECK_ERROR(make_model({.identity = "a", .regression = Output::scores}, fit), "no usable output");
    CHECK_ERROR(pipeline({nullptr}, baseline()), "null pointer");
}

}  // namespace foldspan::test
