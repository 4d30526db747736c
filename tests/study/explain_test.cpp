#include "base/text.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/files.hpp"
#include "support/reference.hpp"
#include "support/runs.hpp"

#include <foldspan/foldspan.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

namespace foldspan::test {
namespace {

using Numbers = std::vector<double>;

/// Row i is held out in fold i % folds.
Plan interleaved(std::size_t rows, std::size_t folds) {
    return CustomSplits{{folds}, [=](std::size_t /*repeat*/, std::size_t fold) {
                            Split split;
                            for (Index row = 0; row < rows; ++row) {
                                (row % folds == fold ? split.test : split.train).push_back(row);
                            }
                            split.counts.assign(split.train.size(), 1);
                            return split;
                        }};
}

Explanation explanation_of(const Dataset& data, const Model& model, const Plan& plan = KFold{5, 2}) {
    return evaluate(data, {model}, plan, {.explain = true}).models[0].explanation.value_or(Explanation());
}

Explanation explanation_of(const Dataset& data, const std::string& spec, const Plan& plan = KFold{5, 2}) {
    return explanation_of(data, parse_model(spec), plan);
}

/// The largest difference, as a share of the largest expected number.
double relative_error(std::span<const double> found, const Numbers& expected) {
    return max_difference(found, expected) /
           std::abs(std::ranges::max(expected, {}, [](double value) { return std::abs(value); }));
}

/// A component's sign means nothing.
double error_up_to_sign(Numbers found, const Numbers& expected) {
    const double error = relative_error(found, expected);
    std::ranges::transform(found, found.begin(), std::negate<>());
    return std::min(error, relative_error(found, expected));
}

Numbers half_widths(const Explanation::Estimates& estimates) {
    Numbers widths(estimates.high.size());
    std::ranges::transform(estimates.high, estimates.estimate, widths.begin(), std::minus<>());
    return widths;
}

Numbers shares_of(const std::vector<Explanation::Component>& components) {
    Numbers shares(components.size());
    std::ranges::transform(components, shares.begin(), &Explanation::Component::r2x);
    return shares;
}

/// The data of tests/reference/explain.py.
struct Meat {
    Meat() {
        const Dataset all = real_data("tecator", "fat").value();
        fat = all.observations().targets;
        features = Matrix(fat.size(), 10);
        for (std::size_t row = 0; row < fat.size(); ++row) {
            for (std::size_t col = 0; col < features.cols(); ++col) {
                features[row][col] = all.features()[row][10 * col];
            }
        }
    }

    [[nodiscard]] Dataset values() const { return values_of(features, fat); }
    [[nodiscard]] Dataset classes(const std::function<int(double)>& label_of) const {
        std::vector<int> labels(fat.size());
        std::ranges::transform(fat, labels.begin(), label_of);
        return classes_of(features, labels);
    }
    [[nodiscard]] Plan plan() const { return interleaved(fat.size(), 5); }

    Matrix features;
    Numbers fat;
    Reference expected{"explain"};
};

TEST_CASE("PLS is explained as by scikit-learn") {
    const Meat meat;
    const Reference& expected = meat.expected;
    const Explanation found = explanation_of(meat.values(), "pls(components=4)", meat.plan());
    REQUIRE(found.coefficients.size() == 1);
    CHECK(relative_error(found.coefficients[0].estimate, expected.numbers("pls.coefficients")) < 1e-8);
    CHECK(difference(found.coefficients[0].intercept, expected.number("pls.intercept")) < 1e-7);
    CHECK(relative_error(found.vip.estimate, expected.numbers("pls.vip")) < 1e-8);
    CHECK(relative_error(found.selectivity_ratio.estimate, expected.numbers("pls.selectivity_ratio")) < 1e-8);
    CHECK(relative_error(half_widths(found.coefficients[0]), expected.numbers("pls.coefficients.half_width")) < 1e-6);
    CHECK(relative_error(half_widths(found.vip), expected.numbers("pls.vip.half_width")) < 1e-6);
    CHECK(relative_error(found.association.statistic, expected.numbers("t")) < 1e-8);

    CHECK(difference(found.r2y, expected.number("pls.r2y")) < 1e-9);
    CHECK(relative_error(shares_of(found.components), expected.numbers("pls.r2x")) < 1e-8);
    CHECK(error_up_to_sign(found.components.at(1).scores, expected.numbers("pls.scores")) < 1e-7);
    CHECK(error_up_to_sign(found.components.at(1).loadings, expected.numbers("pls.loadings")) < 1e-7);
    CHECK(relative_error(found.rotated.at(0).scores, expected.numbers("opls.predictive")) < 1e-7);
    CHECK(error_up_to_sign(found.rotated.at(1).scores, expected.numbers("opls.orthogonal")) < 1e-7);
}

TEST_CASE("PLS-DA, ridge and boosting are explained as by scikit-learn") {
    const Meat meat;
    const Reference& expected = meat.expected;
    const Explanation plsda = explanation_of(
        meat.classes([](double fat) { return (fat >= 10 ? 1 : 0) + (fat >= 25 ? 1 : 0); }), "plsda(components=3)");
    CHECK(relative_error(plsda.coefficients.at(2).estimate, expected.numbers("plsda.coefficients")) < 1e-6);
    CHECK(relative_error(plsda.vip.estimate, expected.numbers("plsda.vip")) < 1e-6);
    CHECK(relative_error(plsda.selectivity_ratio.estimate, expected.numbers("plsda.selectivity_ratio")) < 1e-6);
    CHECK(plsda.association.test == "F");
    CHECK(relative_error(plsda.association.statistic, expected.numbers("f")) < 1e-8);
    CHECK(plsda.rotated.empty());

    const Explanation ridge = explanation_of(meat.values(), "scale | ridge(alpha=0.5)");
    CHECK(relative_error(ridge.coefficients.at(0).estimate, expected.numbers("ridge.coefficients")) < 1e-8);
    CHECK(relative_error(shares_of(ridge.components), expected.numbers("pca.r2x")) < 1e-8);
    CHECK(std::isnan(ridge.r2y));

    const Explanation boost = explanation_of(meat.values(), "boost(trees=20,max_depth=1,min_leaf=12)");
    CHECK(relative_error(boost.impurity_gain.estimate, expected.numbers("boost.gain")) < 1e-6);
    CHECK(boost.coefficients.empty());
}

TEST_CASE("the sacurine study gives the values of ropls") {
    const auto beside = real_file("olive_oil_ftir");
    const std::filesystem::path folder = beside.value_or("").parent_path() / "../files";
    if (!beside || !std::filesystem::exists(folder)) {
        missing("there is no folder 'files' beside FOLDSPAN_DATA");
        return;
    }
    const Dataset data = read_dataset(
        folder / "sacurine_dataMatrix.tsv",
        {.target = "gender", .labels = folder / "sacurine_sampleMetadata.tsv", .format = {.transpose = true}});
    const Result result =
        evaluate(data, {parse_model("scale | plsda(components=3)")}, interleaved(183, 7), {.explain = true});
    const Explanation found = result.models[0].explanation.value_or(Explanation());
    Numbers vip = found.vip.estimate;
    std::ranges::sort(vip, std::greater());
    CHECK(max_difference(std::span(vip).first(3), Numbers{2.369640, 2.076340, 2.075301}) < 1e-6);
    CHECK(std::ranges::count_if(vip, [](double value) { return value > 1; }) == 40);
    CHECK(difference(found.r2y, 0.730) < 5e-4);
    CHECK(difference(result.models[0].metric("q2").estimate, 0.591) < 5e-4);
}

TEST_CASE("the field's metrics equal their definitions") {
    const Meat meat;
    const ModelResult values = evaluate(meat.values(), {parse_model("pls(components=4)")}, meat.plan()).models[0];
    for (const std::string name : {"sep", "slope", "q2"}) {
        CHECK_MESSAGE(difference(values.metric(name).estimate, meat.expected.number(name)) < 1e-9, name);
    }
    CHECK(values.metric("RMSECV").estimate == values.metric("rmse").estimate);
    CHECK(values.metric("RMSEP").estimate == values.metric("rmse").estimate);

    const Dataset two = meat.classes([](double fat) { return fat > 15 ? 1 : 0; }).with_positive_class("1");
    const Options options{.statistics = {.metric = "Q2", .specificity = 0.9}, .permutations = 19};
    const ModelResult classes = evaluate(two, {parse_model("plsda(components=2)")}, meat.plan(), options).models[0];
    CHECK(difference(classes.metric("q2").estimate, meat.expected.number("plsda.q2")) < 1e-9);
    for (const std::string name : {"sensitivity", "sensitivity_at_0.9"}) {
        CHECK_MESSAGE(difference(classes.metric(name).estimate, meat.expected.number(name)) < 1e-9, name);
    }
    CHECK(classes.permutation.value_or(PermutationTest()).metric == "q2");
    CHECK(classes.permutation.value_or(PermutationTest()).p == 0.05);
    CHECK_ERROR(evaluate(meat.values(), {baseline()}, KFold{}, {.statistics = {.specificity = 0.9}}), "two classes");
}

TEST_CASE("the tuning curve is that of a grid search, and the one-SE rule reads it") {
    const Meat meat;
    // One more row is held out, so that the inner folds are the five groups of the others.
    Matrix features(meat.fat.size() + 1, meat.features.cols());
    std::copy_n(meat.features.data(), meat.fat.size() * features.cols(), features.data());
    Numbers fat = meat.fat;
    fat.push_back(0);
    std::vector<int> groups(fat.size(), 5);
    Split split{std::vector<Index>(meat.fat.size()),
                std::vector<Index>(meat.fat.size(), 1),
                {static_cast<Index>(meat.fat.size())}};
    for (Index row = 0; row < meat.fat.size(); ++row) {
        groups[row] = static_cast<int>(row % 5);
        split.train[row] = row;
    }
    const Dataset data = values_of(features, fat).grouped_by(groups);
    const auto tuned_by = [&](const TuningOptions& options) {
        Registry names;
        names.set_tuning(options);
        const Plan plan = CustomSplits{{1}, [&](std::size_t, std::size_t) { return split; }};
        return evaluate(data, {names.parse("pls(components=1..8)")}, plan).models[0].tuning.at(0);
    };

    const Numbers& means = meat.expected.numbers("curve.mean");
    const Numbers& errors = meat.expected.numbers("curve.se");
    const TunedParameter best = tuned_by({});
    CHECK(best.curve.values == Numbers{1, 2, 3, 4, 5, 6, 7, 8});
    CHECK(max_difference(best.curve.mean, means) < 1e-6);
    CHECK(max_difference(best.curve.se, errors) < 1e-6);

    const auto least = static_cast<std::size_t>(std::ranges::min_element(means) - means.begin());
    const auto simplest =
        std::ranges::find_if(means, [&](double mean) { return mean <= means[least] + errors[least]; });
    CHECK(best.chosen[0].text == std::to_string(least + 1));
    CHECK(tuned_by({.rule = TuningRule::one_se}).chosen[0].text == std::to_string(simplest - means.begin() + 1));
    CHECK(*simplest > means[least]);
    CHECK(tuned_by({.folds = 2}).curve.mean != best.curve.mean);
    CHECK_ERROR(parse_model("oplsda"), "use plsda");
}

TEST_CASE("q-values are near those of the t test, and p-values rise as the statistic falls") {
    const Meat meat;
    Matrix noise(meat.fat.size(), 40);
    for (std::size_t row = 0; row < noise.rows(); ++row) {
        for (std::size_t col = 0; col < noise.cols(); ++col) {
            noise[row][col] = std::sin(std::pow(row * (col + 1), 2)) + (col < 8 ? meat.fat[row] / 100 : 0);
        }
    }
    const Explanation::Association found = explanation_of(values_of(noise, meat.fat), "ridge(alpha=1)").association;
    CHECK(max_difference(found.q, meat.expected.numbers("q")) < 0.03);
    for (std::size_t col = 1; col < noise.cols(); ++col) {
        const double stronger = std::abs(found.statistic[col]) - std::abs(found.statistic[0]);
        CHECK(stronger * (found.p_adjusted[col] - found.p_adjusted[0]) <= 0);
    }
}

/// The same predictions, from a model of which nothing can be seen.
Model hidden(const Model& model, Task task) {
    Traits traits{.identity = "hidden"};
    (task == Task::regression ? traits.regression : traits.classification) = model.output(task);
    return make_model(traits, [model](const Training& training, Context& context) -> Predictor {
        const std::shared_ptr<const Fitted> fitted = model.learner().fit(training, context);
        return [fitted](Rows features, MutableRows out) { fitted->predict(features, out); };
    });
}

TEST_CASE("reliance from coefficients equals that from shuffled predictions") {
    for (const auto& [data, spec] :
         {std::pair(random_values(40, 50, 1), "scale | pls(components=3)"),
          std::pair(random_classes(45, 6, 3, 2), "plsda(components=2)"),
          std::pair(random_classes(40, 8, 2, 3), "select(k=4) | ridge(alpha=2)"),
          std::pair(random_values(40, 8, 4), "impute | pca(components=3) | ridge(alpha=2)")}) {
        CAPTURE(spec);
        const Explanation fast = explanation_of(data, spec);
        const Explanation plain = explanation_of(data, hidden(parse_model(spec), data.task()));
        CHECK(plain.coefficients.empty());
        CHECK(plain.reliance_loss == fast.reliance_loss);
        REQUIRE(fast.reliance.size() == data.features().cols);
        for (std::size_t band = 0; band < fast.reliance.size(); ++band) {
            CHECK(difference(fast.reliance[band].estimate, plain.reliance.at(band).estimate) < 1e-9);
            CHECK(difference(fast.reliance[band].high, plain.reliance.at(band).high) < 1e-8);
        }
    }
}

TEST_CASE("shuffling a feature with slope b raises the squared error by 2 b^2 times its variance") {
    const Explanation found = explanation_of(random_values(3000, 4, 5), "ridge(alpha=0.001)", KFold{});
    const Numbers expected{2, 0, 0, 0.5};
    for (std::size_t col = 0; col < expected.size(); ++col) {
        const Explanation::Band& band = found.reliance.at(col);
        CHECK(difference(band.estimate, expected[col]) < 0.002 + 0.08 * expected[col]);
        CHECK(band.high - band.low < 0.01 + 0.25 * expected[col]);
    }
    CHECK(found.samples.rows.size() >= 1000);
    CHECK(found.samples.rows.size() < 1050);
}

TEST_CASE("a spectrum is shuffled in bands, and a category as a whole") {
    const Explanation spectrum = explanation_of(real_data("tecator", "fat").value(), "snv | pls(components=5)");
    CHECK(spectrum.reliance.size() == 20);
    CHECK(spectrum.reliance[1].from == spectrum.features[5]);
    CHECK(spectrum.reliance[1].to == spectrum.features[9]);
    CHECK(spectrum.spectra.size() == 3);
    CHECK(!spectrum.in_input_units);

    const FeatureColumns columns{.names = {"a", "site=x", "site=y", "kind=x", "kind=z"},
                                 .levels = {"", "x", "y", "x", "z"}};
    const Explanation table = explanation_of(random_values(30, 5, 1).with_columns(columns), "forest(trees=5)");
    REQUIRE(table.reliance.size() == 3);
    CHECK(table.reliance[1].to == "site=y");
    CHECK(table.spectra.empty());
    CHECK(difference(std::accumulate(table.impurity_gain.estimate.begin(), table.impurity_gain.estimate.end(), 0.0),
                     1) < 1e-12);
}

TEST_CASE("select says how often it kept each column") {
    const Explanation found = explanation_of(random_values(100, 12, 7, 0.1), "select(k=3) | pls(components=2)");
    CHECK(found.kept.front() == 1);
    CHECK(found.kept.back() == 1);
    CHECK(difference(std::accumulate(found.kept.begin(), found.kept.end(), 0.0), 3) < 1e-12);
    CHECK(std::ranges::count(found.vip.estimate, 0.0) == 9);
}

TEST_CASE("odd rows are named, with the reason") {
    const Meat meat;
    Matrix features = meat.features;
    Numbers fat = meat.fat;
    features[17][4] += 0.6;
    fat[80] += 60;
    Source source;
    for (std::size_t row = 0; row < fat.size(); ++row) {
        source.ids.push_back("meat " + std::to_string(row));
    }
    const auto outlier = [](const Explanation& explanation, Index row) {
        const auto found = std::ranges::find(explanation.outliers, row, &Explanation::Outlier::row);
        return found == explanation.outliers.end() ? Explanation::Outlier() : *found;
    };
    const Explanation values = explanation_of(values_of(features, fat).with_source(source), "pls(components=3)");
    CHECK(outlier(values, 17).name == "meat 17");
    CHECK_CONTAINS(outlier(values, 17).reason, "Q is");
    CHECK_CONTAINS(outlier(values, 80).reason, "times the RMSE");

    const Dataset apart = random_classes(60, 3, 2, 1, 8);
    std::vector<int> labels(apart.observations().targets.begin(), apart.observations().targets.end());
    labels[10] = 1;
    std::vector<Index> rows(labels.size());
    std::iota(rows.begin(), rows.end(), Index{0});
    const Explanation classes = explanation_of(classes_of(gather(apart.features(), rows), labels), "ridge(alpha=1)");
    CHECK(outlier(classes, 10).reason == "'1' misclassified in 2 of 2 repeats, most often as '0'");
    CHECK(classes.outliers.size() <= 2);
}

TEST_CASE("every plan explains the model that fit() gives, and a test set has no part in it") {
    const Dataset data = random_values(40, 6, 2);
    const Model model = parse_model("ridge(alpha=[0.1,1,10,100])");
    const Explanation usual = explanation_of(data, model);
    const FittedModel fitted = fit(data, model, {.intervals = {.method = IntervalMethod::none}});
    CHECK(usual.settings == std::vector{"alpha=" + fitted.summary().choices.at(0).value});
    for (const Plan& plan :
         std::vector<Plan>{LeaveOneOut{}, Bootstrap{20}, Holdout{}, TestSet{random_values(15, 6, 3)}}) {
        const ModelResult result = evaluate(data, {model}, plan, {.explain = true, .learning_curve = true}).models[0];
        const Explanation found = result.explanation.value_or(Explanation());
        CHECK(found.coefficients.at(0).estimate == usual.coefficients.at(0).estimate);
        CHECK(found.coefficients[0].low.size() == 6);
        CHECK(found.samples.rows.size() == 40);
        CHECK_CONTAINS(found.notes.at(0), "10 repeats of 10-fold");
        CHECK(result.learning_curve.value_or(LearningCurve()).estimate.at(5) == result.metric("rmse").estimate);
    }

    Numbers times(40);
    std::iota(times.begin(), times.end(), 0.0);
    const Explanation forward = explanation_of(data.ordered_by(times), model, Forward{3});
    CHECK(forward.association.p_adjusted.empty());
    CHECK(forward.coefficients.at(0).low.empty());
    CHECK(std::isnan(forward.reliance.at(0).low));
    CHECK(forward.notes.size() == 2);
}

TEST_CASE("a model that cannot be explained keeps its scores") {
    const Model shy = mean_model("shy", [](const Training& training, Context&) {
        if (training.features.rows == 30) {
            throw Error("too many rows");
        }
    });
    const Result result = evaluate(random_values(30, 3, 1), {shy, baseline()}, KFold{3, 2}, {.explain = true});
    CHECK(std::isfinite(result.models[0].metric("rmse").estimate));
    CHECK_CONTAINS(joined(result.warnings, " "), "'shy' could not be explained: too many rows");
    CHECK(!result.models[1].explanation);
    CHECK_CONTAINS(html_report(result), "could not be explained");
}

TEST_CASE("explanations and curves have the same bytes however the run is divided") {
    const Dataset data = random_classes(36, 45, 2, 6).with_source({.ids = std::vector<std::string>(36, "oil")});
    const std::vector models{parse_model("scale | plsda(components=1..3)"), parse_model("forest(trees=3)")};
    const KFold plan{3, 3};
    Options options{
        .statistics = {.resamples = 200, .specificity = 0.8}, .threads = 1, .explain = true, .learning_curve = true};
    const std::string expected = numbers_of(evaluate(data, models, plan, options));
    CHECK_CONTAINS(expected, "\"curve\"");
    const TempFolder folder;
    CHECK(numbers_of(read_json(folder.write("result.json", expected))) == expected);

    options.threads = 3;
    CHECK(numbers_of(evaluate(data, models, plan, options)) == expected);
    options.checkpoint = folder.path("shards");
    for (std::size_t index = 0; index < 3; ++index) {
        evaluate_shard(data, models, plan, options, {index, 3});
    }
    CHECK(numbers_of(merge({options.checkpoint})) == expected);

    options.checkpoint = folder.path("grown");
    evaluate(data, models, KFold{3, 1}, {.checkpoint = options.checkpoint});
    evaluate(data, models, KFold{3, 2}, options);
    CHECK(numbers_of(evaluate(data, models, plan, options)) == expected);
    CHECK(forecast(data, models, plan, options).models[0].fits == 0);
}

}  // namespace
}  // namespace foldspan::test
