#include "models/compose/pipeline.hpp"
#include "models/core/chain.hpp"
#include "support/reference.hpp"
#include "support/runs.hpp"
#include "support/trial.hpp"

#include <foldspan/foldspan.hpp>

#include <atomic>
#include <cmath>

namespace foldspan::test {
namespace {

constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();

struct StepCase {
    std::string key;
    std::string spec;

    [[nodiscard]] bool has_gaps() const { return key.ends_with("gaps"); }
};

std::vector<StepCase> step_cases() {
    return {{"detrend.1", "detrend(order=1)"},
            {"detrend.2", "detrend"},
            {"detrend.6", "detrend(order=6)"},
            {"emsc.1", "emsc(order=1)"},
            {"emsc.2", "emsc"},
            {"emsc.3", "emsc(order=3)"},
            {"asls", "asls"},
            {"asls.supple", "asls(smoothness=100,asymmetry=0.1)"},
            {"normalize.sum", "normalize"},
            {"normalize.l2", "normalize(norm=l2)"},
            {"normalize.max", "normalize(norm=max)"},
            {"pareto", "pareto"},
            {"pqn", "pqn"},
            {"pqn.gaps", "pqn"},
            {"median.gaps", "impute(method=median)"},
            {"half-min.gaps", "impute(method=half-min)"},
            {"knn.gaps", "impute(method=knn,k=3)"},
            {"interpolate.gaps", "impute(method=interpolate)"}};
}

/// The first rows of the table of tests/reference/steps.py.
Matrix meat(std::size_t rows, bool has_gaps) {
    static const Dataset data = real_data("tecator", "fat").value();
    Matrix features(rows, data.features().cols);
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t col = 0; col < features.cols(); ++col) {
            features[row][col] = has_gaps && (row * 7 + col * 3) % 11 == 0 ? missing_value : data.features()[row][col];
        }
    }
    return features;
}

models::FittedChain fitted(const std::string& spec, Rows features, FeatureColumns columns = {},
                           std::vector<Index> counts = {}) {
    counts.resize(features.rows, 1);
    Context context;
    models::Transformed out;
    return models::fit_chain(models::steps_within(parse_model(spec + " | baseline")),
                             {{}, features, counts, std::make_shared<FeatureColumns>(std::move(columns))}, context,
                             out);
}

std::vector<double> after(const std::string& spec, const std::vector<std::vector<double>>& rows,
                          FeatureColumns columns = {}) {
    const Matrix features = matrix_of(rows);
    return models::as_array(fitted(spec, features.view(), std::move(columns)).apply(features.view()));
}

bool is_near(const std::vector<double>& found, const std::vector<double>& expected) {
    return max_difference(found, expected) < 1e-12;
}

Dataset read_spectra(const std::string& name) { return read_dataset("tests/inputs/" + name + ".csv", {.target = "y"}); }

ModelResult run_of(const Dataset& data, const std::string& spec, const Options& options = {}) {
    return evaluate(data, {parse_model(spec)}, KFold{5, 2}, options).models.front();
}

double rmse_of(const Dataset& data, const std::string& spec) { return run_of(data, spec).metric("rmse").estimate; }

/// Passes its input on, and counts the rows.
struct Counting final : Transformer {
    struct Copy final : FittedStep {
        std::size_t width;
        std::atomic<std::size_t>* rows;

        Copy(std::size_t columns, std::atomic<std::size_t>& counter) : width(columns), rows(&counter) {}
        [[nodiscard]] std::size_t columns() const override { return width; }
        void apply(Rows features, MutableRows out) const override {
            *rows += features.rows;
            std::copy_n(features.data, features.rows * features.cols, out.data);
        }
    };
    mutable std::atomic<std::size_t> rows = 0;

    [[nodiscard]] std::string identity() const override { return "counting"; }
    [[nodiscard]] bool row_wise() const override { return true; }
    [[nodiscard]] std::unique_ptr<FittedStep> fit(const Training& training, Context& /*context*/) const override {
        return std::make_unique<Copy>(training.features.cols, rows);
    }
};

}  // namespace

TEST_CASE("the steps for spectra and peak tables match SciPy, scikit-learn, chemotools and pybaselines") {
    const Reference reference("steps");
    for (const StepCase& one : step_cases()) {
        INFO(one.key);
        const Matrix all = meat(151, one.has_gaps());
        const Matrix fresh = gather(all.view(), std::vector<Index>{100, 150});
        const Matrix found = fitted(one.spec, {all.data(), 60, all.cols()}).apply(fresh.view());
        CHECK(max_difference(models::as_array(found), reference.numbers(one.key)) < 1e-8);
    }
}

TEST_CASE("a row that is drawn twice counts as two rows in every step") {
    for (const StepCase& one : step_cases()) {
        INFO(one.key);
        const Matrix all = meat(8, one.has_gaps());
        const Matrix copied = gather(all.view(), std::vector<Index>{0, 0, 0, 1, 2, 2, 3, 4});
        const Matrix by_counts = fitted(one.spec, {all.data(), 5, all.cols()}, {}, {3, 1, 2}).apply(all.view());
        CHECK(max_difference(models::as_array(by_counts),
                             models::as_array(fitted(one.spec, copied.view()).apply(all.view()))) < 1e-10);
    }
}

TEST_CASE("no step lets a held-out row change another's prediction, and fast equals plain after each") {
    std::vector<StepCase> cases = step_cases();
    cases.insert(cases.end(), {{"gaps", "drop_missing(share=0.09) | impute"},
                               {"gaps", "impute(method=interpolate-mean)"},
                               {"", "[snv,msc,none] | [pareto,none]"}});
    const std::vector<double> fat = real_data("tecator", "fat").value().observations().targets;
    Split split{.train = std::vector<Index>(36), .counts = std::vector<Index>(36, 1), .test = {36, 37, 38, 39}};
    std::iota(split.train.begin(), split.train.end(), Index{0});
    for (const StepCase& one : cases) {
        INFO(one.spec);
        const Model model = parse_model(one.spec + (one.key == "pqn.gaps" ? " | impute" : "") + " | pls(components=3)");
        const Labels labels{.targets = std::span(fat).first(40)};
        Matrix features = meat(40, one.has_gaps());
        const Trial before = try_out(model, features.view(), labels, {&split, 1});
        REQUIRE(before.failures.empty());
        CHECK(max_difference(before.outputs,
                             try_out(model, features.view(), labels, {&split, 1}, {.plain = true}).outputs) < 1e-7);
        for (std::size_t col = 0; col < features.cols(); ++col) {
            features[39][col] =
                one.has_gaps() && col % 2 == 0 ? missing_value : 0.5 + std::sin(static_cast<double>(col)) / 4;
        }
        const Trial changed = try_out(model, features.view(), labels, {&split, 1});
        CHECK(max_difference(std::span(before.outputs).first(3), std::span(changed.outputs).first(3)) < 1e-7);
        CHECK(difference(before.outputs[3], changed.outputs[3]) > 1e-3);
    }
}

TEST_CASE("pareto takes every fast path that scale has") {
    for (const auto& [rows, cols] : {std::pair<std::size_t, std::size_t>(30, 80), {200, 6}}) {
        Random random(rows, "pareto");
        Matrix features = normal_matrix(rows, cols, random);
        std::vector<double> targets(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            targets[row] = features[row][0] + features[row][1];
            features[row][1] *= 30;
        }
        const Dataset data = values_of(features, targets);
        const std::vector<Split> splits = splits_of(data, Bootstrap{3});
        for (const std::string model : {"ridge(alpha=[3,30])", "pls(components=1..2)"}) {
            const Trial fast = try_out(parse_model("pareto | " + model), data, splits);
            CHECK(max_difference(fast.outputs,
                                 try_out(parse_model("pareto | " + model), data, splits, {.plain = true}).outputs) <
                  1e-9);
            CHECK(max_difference(fast.outputs, try_out(parse_model("scale | " + model), data, splits).outputs) > 1e-3);
        }
    }
}

TEST_CASE("steps leave the columns beside the spectrum alone, and cope with odd rows") {
    const FeatureColumns beside{.positions = {missing_value, 30, 20, 10}};
    CHECK(is_near(after("crop(from=25,to=10)", {{1, 2, 3, 4}}, beside), {1, 3, 4}));
    CHECK_ERROR(after("crop(from=1,to=2)", {{1, 2, 3, 4}}, beside), "which runs from 10 to 30");
    CHECK_ERROR(after("crop(from=1,to=2)", {{1, 2, 3, 4}}), "needs a spectral axis");
    CHECK(is_near(after("normalize", {{7, 1, -1, 2}, {7, 0, 0, 0}}, beside), {7, 0.25, -0.25, 0.5, 7, 0, 0, 0}));
    CHECK(is_near(after("normalize(norm=max)", {{1, 2, missing_value, 4}}, {.levels = {"a", "", "", ""}}),
                  {1, 0.5, missing_value, 1}));
    CHECK(is_near(after("pqn", {{1, 2, 5}, {2, 4, 10}, {4, 8, 20}}), {2, 4, 10, 2, 4, 10, 2, 4, 10}));
    CHECK(is_near(after("detrend(order=1)", {{7, 1, 2, 3}}, beside), {7, 0, 0, 0}));
    CHECK_ERROR(after("detrend", {{7, 1, 2, 3}}, beside), "needs at least 4 features, but gets 3");
    CHECK(is_near(after("emsc(order=0)", {{1, 1, 1}, {3, 3, 3}}), {2, 2, 2, 2, 2, 2}));
    CHECK(is_near(after("impute(method=half-min)", {{4, -2}, {missing_value, missing_value}}), {4, -2, 2, -2}));
    CHECK(is_near(after("drop_missing(share=0.5)", {{1, missing_value, missing_value}, {2, 3, missing_value}}),
                  {1, missing_value, 2, 3}));
    CHECK_ERROR(after("impute(method=interpolate)", {{missing_value, 1, 2, 3}}, beside), "has no neighbour");
    CHECK(is_near(after("impute(method=interpolate-mean)",
                        {{missing_value, 1, missing_value, 5}, {9, missing_value, 2, 3}}, beside),
                  {9, 1, 3, 5, 9, 2, 2, 3}));
}

TEST_CASE("an imputation that is added goes where it does least harm, and the identity says where") {
    const Dataset data = read_spectra("spectra_with_gaps");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"snv", "impute(method=interpolate) | snv"},
        {"log(offset=9)", "log(offset=9) | impute(method=interpolate)"},
        {"log(offset=9) | scale", "log(offset=9) | impute(method=interpolate) | scale"},
        {"scale", "impute(method=interpolate) | scale"},
        {"crop(from=0,to=1100) | msc", "crop(from=0,to=1100) | impute(method=interpolate) | msc"}};
    for (const auto& [typed, as_run] : cases) {
        const std::string model = " | pls(components=3..4)";
        const Result result = evaluate(data, {parse_model(typed + model)}, KFold{5, 2});
        CHECK(result.models.front().identity == as_run + model);

        CHECK(result.models.front().metric("rmse").estimate == rmse_of(data, as_run + model));
    }
    // The same spectra without gaps give 0.25, and column means before snv 0.43.
    CHECK(rmse_of(data, "snv | pls(components=4)") < 0.28);
    CHECK(run_of(data, "[snv,none] | pls(components=4)").identity.starts_with("impute(method=interpolate) | choice("));
}

TEST_CASE("a choice of steps is tuned as the list of its pipelines would be") {
    const Dataset data = read_spectra("spectra");
    std::vector<Candidate> candidates;
    for (const std::string first : {"", "snv | ", "msc | "}) {
        for (const std::string second : {"", "savgol(window=5,deriv=1) | ", "savgol(window=7,deriv=1) | "}) {
            candidates.push_back({parse_model(first + second + "pls(components=3)")});
        }
    }
    const Model model = parse_model("best=[snv,msc,none] | [savgol(window=5..7,deriv=1),none] | pls(components=3)");
    CHECK(model.name() == "best");
    CHECK(
        model.traits().identity ==
        "choice(of=3; none; snv; msc) | choice(of=2; none; savgol(window=[7,5],order=2,deriv=1)) | pls(components=3)");
    const std::vector<Split> splits = splits_of(data, KFold{3, 1});
    const Trial chosen = try_out(model, data, splits);
    CHECK(max_difference(chosen.outputs, try_out(tuned(candidates), data, splits, {.plain = true}).outputs) < 1e-9);
    CHECK(chosen.choices.front().parameter == "step1");
    CHECK_CONTAINS(methods_text(evaluate(data, {model}, KFold{3, 1})),
                   "a choice of nothing, or the standard normal variate");
    CHECK(parse_model("[none] | [snv] | baseline").traits().identity == "snv | baseline");
    CHECK_ERROR(parse_model("snv | [pls,ridge]"), "a model must follow it");
    CHECK_ERROR(parse_model("[snv,ridge] | pls"), "ridge is a model");
    CHECK_ERROR(parse_model("[snv,msc | pls"), "expected ',' or ']'");
}

TEST_CASE("models that begin alike share their row-wise steps, and score as they do alone") {
    const Dataset data = read_spectra("spectra");
    const auto counting = std::make_shared<Counting>();
    const std::vector<Model> models{pipeline({counting, snv()}, pls({3})),
                                    pipeline({counting, snv(), scale()}, ridge()),
                                    pipeline({counting, msc()}, ridge())};
    const Result together = evaluate(data, models, KFold{5, 2});
    // Before any work, each model's first steps are also tried on the rows.
    CHECK(counting->rows == (1 + models.size()) * data.features().rows);
    for (std::size_t i = 0; i < models.size(); ++i) {
        CHECK(together.models[i].metric("rmse").per_split ==
              evaluate(data, {models[i]}, KFold{5, 2}).models[0].metric("rmse").per_split);
    }
}

TEST_CASE("a cropped model is explained as one that was given only those columns") {
    const Dataset part = read_dataset("tests/inputs/spectra.csv", {.target = "y", .features = {"1040..1080"}});
    const auto explained = [](const Dataset& data, const std::string& spec) {
        Options options;
        options.explain = true;
        const Result result = evaluate(data, {parse_model(spec + "detrend | pls(components=2)")}, KFold{5, 1}, options);
        return result.models.front().explanation.value();
    };
    const Explanation cropped = explained(read_spectra("spectra"), "crop(from=1040,to=1080) | ");
    const Explanation given = explained(part, "");
    CHECK(cropped.features == given.features);
    CHECK(cropped.in_input_units);
    CHECK(cropped.coefficients.front().estimate == given.coefficients.front().estimate);
}

}  // namespace foldspan::test
