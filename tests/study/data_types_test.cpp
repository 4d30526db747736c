// Features in their own type, and models that keep their own data.

#include "support/runs.hpp"

#include <foldspan/foldspan.hpp>

namespace foldspan::test {
namespace {

/// Small whole numbers, which every type holds exactly. The first two columns tell the class.
template <class T>
std::vector<T> counts_of(std::size_t rows, std::size_t cols) {
    Random random(rows, "counts");
    std::vector<T> cells(rows * cols);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        const std::size_t shift = cell % cols < 2 ? 25 * (cell / cols % 3) : 0;
        const auto value = static_cast<int>(random.below(60) + shift);
        cells[cell] = static_cast<T>(std::is_signed_v<T> ? value - 40 : value);
    }
    return cells;
}

Dataset labelled(const MatrixView& features, bool classes) {
    std::vector<int> labels(features.rows);
    std::vector<double> values(features.rows);
    for (std::size_t row = 0; row < features.rows; ++row) {
        labels[row] = static_cast<int>(row % 3);
        values[row] = labels[row] + 0.01 * static_cast<double>(row % 7);
    }
    return classes ? Dataset::classification(features, labels) : Dataset::regression(features, values);
}

std::vector<Model> every_family(bool classes) {
    std::vector<Model> models;
    for (const char* spec :
         {"baseline", "ridge(alpha=[1,10])", "scale | ridge(alpha=1)", "snv | ridge(alpha=1)", "msc | ridge(alpha=1)",
          "pca(components=2) | ridge(alpha=1)", "select(k=3) | knn(k=3)", "knn(k=3)", "svm(c=1)", "enet(alpha=0.1)",
          "forest(trees=3)", "boost(trees=3)", classes ? "plsda(components=2)" : "pls(components=2)",
          classes ? "logistic(c=1)" : "scale | pls(components=2)"}) {
        models.push_back(parse_model(spec));
    }
    return models;
}

TEST_CASE_TEMPLATE("a compact matrix gives the result of its values as doubles, and is not copied", T, float,
                   std::int8_t, std::uint8_t, std::int16_t, std::uint16_t) {
    for (const bool is_wide : {false, true}) {
        const std::size_t rows = is_wide ? 24 : 45;
        const std::size_t cols = is_wide ? 37 : 11;
        const bool classes = is_wide == std::is_signed_v<T>;
        std::vector<T> cells = counts_of<T>(rows, cols);
        const std::vector<double> doubles(cells.begin(), cells.end());
        const Dataset compact = labelled(view(cells.data(), rows, cols), classes);
        const Dataset wide = labelled(view(doubles.data(), rows, cols), classes);
        for (const Plan& plan : {Plan(KFold{3, 1}), Plan(Bootstrap{2})}) {
            CHECK(numbers_of(evaluate(compact, every_family(classes), plan)) ==
                  numbers_of(evaluate(wide, every_family(classes), plan)));
        }
        CHECK(std::get<const T*>(compact.matrix().data) == cells.data());
        // Had any run asked for all of it as doubles, that copy would still hold the old value.
        cells.back() = 111;
        CHECK(compact.features()[rows - 1].back() == 111);
    }
}

TEST_CASE("a compact matrix in another layout is copied once, in its own type") {
    const std::vector<std::int8_t> by_column{1, 2, 3, -4, -5, -6};
    const Dataset data = Dataset::regression(view(by_column.data(), 3, 2, Layout::column_major), {0.5, 1, 2});
    const std::span cells(std::get<const std::int8_t*>(data.matrix().data), 6);
    CHECK(std::ranges::equal(cells, std::vector{1, -4, 2, -5, 3, -6}));
}

/// Predicts a row's own value, plus the mean of what those leave of the training targets.
Model offset_model(const std::function<double(double cell)>& value_of, bool takes_row_numbers) {
    const auto fit = [value_of](const Training& training, Context& /*context*/) -> Predictor {
        double offset = 0;
        for (std::size_t row = 0; row < training.features.rows; ++row) {
            offset += training.targets[row] - value_of(training.features[row][0]);
        }
        offset /= static_cast<double>(training.features.rows);
        return [value_of, offset](Rows features, MutableRows out) {
            for (std::size_t row = 0; row < features.rows; ++row) {
                out[row][0] = value_of(features[row][0]) + offset;
            }
        };
    };
    return make_model({.identity = "offset", .regression = Output::values, .takes_row_numbers = takes_row_numbers},
                      fit);
}

TEST_CASE("a model that takes row numbers scores as one that is given the features") {
    const Dataset data = random_values(40, 3, 2);
    const Model given = offset_model(std::identity(), false);
    const Model by_number = offset_model([&](double row) { return data.features()[static_cast<Index>(row)][0]; }, true);
    const Dataset bare = Dataset::regression(MatrixView{.rows = 40}, data.observations().targets);
    for (const Plan& plan : {Plan(KFold{4, 2}), Plan(Bootstrap{3}), Plan(LeaveOneOut{}), Plan(Holdout{0.3, 2})}) {
        const auto scores = [&](const Dataset& rows, const Model& model) {
            const Model wrapped = with_prediction_intervals(model, {.level = 0.5, .folds = 3});
            const Result result = evaluate(rows, {model, wrapped.named("wrapped")}, plan, {.train_scores = true});
            CHECK(result.models[0].failed_splits + result.models[1].failed_splits == 0);
            const MetricResult& mae = result.models[0].metric("mae");
            return std::vector{mae.per_split, mae.train_per_split, result.models[1].metric("pi_width").per_split};
        };
        CHECK(scores(data, by_number) == scores(data, given));
        CHECK(scores(bare, by_number) == scores(data, given));
    }
}

/// Has shared work, for which it is given all rows at once.
struct Numbered final : Learner {
    [[nodiscard]] Traits traits() const override { return offset_model({}, true).traits(); }
    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        return offset_model(std::identity(), true).learner().fit(training, context);
    }
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& all) const override {
        CHECK(std::ranges::equal(std::span(all.features.data, all.features.rows * all.features.cols),
                                 first_indices<double>(12)));
        return nullptr;
    }
};

TEST_CASE("shared work and tuning get row numbers too") {
    const Dataset data = Dataset::regression(MatrixView{.rows = 12}, first_indices<double>(12));
    const Model own(std::make_shared<Numbered>());
    const Model halved = offset_model([](double row) { return row / 2; }, true).with_identity("halved");
    const Result result = evaluate(data, {own, tuned({{halved}, {own}}, {.folds = 2})}, KFold{3, 1});
    CHECK(result.models[0].metric("mae").estimate == 0);
    CHECK(result.models[1].metric("mae").estimate == 0);
}

TEST_CASE("a model that takes row numbers is tuned and fitted on all rows, and then predicts by number") {
    const Dataset data = Dataset::regression(MatrixView{.rows = 12}, first_indices<double>(12));
    const Model own = offset_model(std::identity(), true);
    const Model halved = offset_model([](double row) { return row / 2; }, true).with_identity("halved");
    const FittedModel fitted =
        fit(data, tuned({{halved}, {own}}, {.folds = 2}), {.intervals = {.method = IntervalMethod::none}});
    const std::vector<double> rows{3, 20};
    CHECK(fitted.predict(view(rows.data(), 2, 1)).prediction == rows);
}

TEST_CASE("a caller's metric is pooled where the folds are tiny") {
    const Dataset data = random_values(30, 3, 2);
    const Metric own{"own", Better::higher, metric("r2").score};
    const ModelResult result = evaluate(data, {ridge()}, LeaveOneOut{}, {.metrics = {own}}).models.front();
    CHECK(result.metric("own").estimate == doctest::Approx(result.metric("r2").estimate));
}

TEST_CASE("what needs features refuses a model that takes row numbers") {
    const Dataset data = random_values(30, 3, 2);
    const Model model = offset_model(std::identity(), true);
    CHECK_ERROR(pipeline({scale()}, model), "row numbers");
    CHECK_ERROR(tuned({{model}, {ridge()}}), "row numbers");
    CHECK_ERROR(fit(data, model), "row numbers");
    CHECK_ERROR(evaluate(data, {model}, KFold{3, 1}, {.explain = true}), "row numbers");
    const Dataset bare = Dataset::regression(MatrixView{.rows = 30}, data.observations().targets);
    CHECK_ERROR(evaluate(bare, {model, ridge()}, KFold{3, 1}), "features");
}

}  // namespace
}  // namespace foldspan::test
