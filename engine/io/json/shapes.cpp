#include "io/json/shapes.hpp"

#include "io/json/reader.hpp"

namespace foldspan::io::json {
namespace {

void expect_size(const auto& list, std::size_t size, const std::string& place) {
    if (list.size() != size) {
        damaged("result", fmt::format("{} has {}, not {}", place, counted(list.size(), "entry", "entries"), size));
    }
}

void expect_size_or_none(const auto& list, std::size_t size, const std::string& place) {
    if (!list.empty()) {
        expect_size(list, size, place);
    }
}

void check_plots(const Plots& plots, const std::string& place) {
    const auto check = [&](const Curve& curve) { expect_size(curve.y, curve.x.size(), "a curve's y in " + place); };
    std::ranges::for_each(plots.roc, check);
    std::ranges::for_each(plots.precision_recall, check);
    check(plots.reliability.value_or(Curve()));
    check(plots.net_benefit.value_or(Curve()));
    expect_size(plots.predicted, plots.truth.empty() ? plots.low.size() : plots.truth.size(), place + ".predicted");
    expect_size_or_none(plots.low, plots.predicted.size(), place + ".low");
    expect_size(plots.high, plots.low.size(), place + ".high");
}

void expect_sizes(std::initializer_list<const std::vector<double>*> lists, std::size_t size, const std::string& place) {
    for (const std::vector<double>* list : lists) {
        expect_size(*list, size, "a list in " + place);
    }
}

void check_estimates(const Explanation::Estimates& part, std::size_t features, const std::string& place) {
    expect_size_or_none(part.estimate, features, place);
    expect_size_or_none(part.low, part.estimate.size(), place + ".low");
    expect_size(part.high, part.low.size(), place + ".high");
}

void check_samples(const Explanation::Samples& samples, std::size_t classes, const std::string& place) {
    expect_size_or_none(samples.names, samples.rows.size(), place + ".names");
    expect_size(samples.targets, samples.rows.size(), place + ".targets");
    expect_size_or_none(samples.q, samples.rows.size(), place + ".q");
    expect_size(samples.t2, samples.q.size(), place + ".t2");
    const auto is_class = [&](double target) { return target >= 0 && target < static_cast<double>(classes); };
    if (classes > 0 && !std::ranges::all_of(samples.targets, is_class)) {
        damaged("result", place + ".targets holds a number that is no class");
    }
}

void check_explanation(const Explanation& explanation, std::size_t classes, const std::string& place) {
    const std::size_t features = explanation.features.size();
    expect_size_or_none(explanation.coefficients, std::max<std::size_t>(classes, 1), place + ".coefficients");
    for (const Explanation::Coefficients& output : explanation.coefficients) {
        expect_size(output.estimate, features, place + ".coefficients");
        check_estimates(output, features, place + ".coefficients");
    }
    check_estimates(explanation.vip, features, place + ".vip");
    check_estimates(explanation.selectivity_ratio, features, place + ".selectivity_ratio");
    check_estimates(explanation.impurity_gain, features, place + ".impurity_gain");
    expect_size_or_none(explanation.kept, features, place + ".kept");
    const Explanation::Association& association = explanation.association;
    expect_size_or_none(association.statistic, features, place + ".association.statistic");
    expect_sizes({&association.p_adjusted, &association.q}, association.statistic.size(), place + ".association");
    check_samples(explanation.samples, classes, place + ".samples");
    for (const auto* components : {&explanation.components, &explanation.rotated}) {
        for (const Explanation::Component& component : *components) {
            expect_size(component.scores, explanation.samples.rows.size(), "a component's scores in " + place);
            expect_size_or_none(component.loadings, features, "a component's loadings in " + place);
        }
    }
    for (const Explanation::Spectrum& spectrum : explanation.spectra) {
        expect_sizes({&spectrum.mean, &spectrum.sd}, features, place + ".spectra");
    }
}

void check_model(const ModelResult& model, std::size_t classes, const std::string& place) {
    expect_size_or_none(model.per_class, classes, place + ".per_class");
    expect_size_or_none(model.confusion, classes, place + ".confusion");
    for (const auto& row : model.confusion) {
        expect_size(row, classes, "a row of " + place + ".confusion");
    }
    check_plots(model.plots, place + ".plots");
    for (const TunedParameter& parameter : model.tuning) {
        const TuningCurve& curve = parameter.curve;
        expect_sizes({&curve.mean, &curve.se}, curve.values.size(), place + ".tuning");
        expect_size_or_none(curve.folds, curve.values.size(), "a curve's folds in " + place + ".tuning");
        expect_size_or_none(curve.labels, curve.values.size(), "a curve's labels in " + place + ".tuning");
    }
    if (model.explanation) {
        check_explanation(*model.explanation, classes, place + ".explanation");
    }
    if (const auto& curve = model.learning_curve) {
        expect_sizes({&curve->estimate, &curve->low, &curve->high}, curve->rows.size(), place + ".learning_curve");
    }
}

}  // namespace

void check_shapes(const Result& result) {
    const std::size_t classes = result.data.classes.size();
    expect_size_or_none(result.data.class_rows, classes, "data.class_rows");
    placing_errors("damaged result file: data.columns", [&] { result.data.columns.check(result.data.features); });
    for (std::size_t i = 0; i < result.models.size(); ++i) {
        check_model(result.models[i], classes, "models[" + std::to_string(i) + "]");
    }
    std::ranges::for_each(result.results, check_shapes);
    if (const auto& problems = result.problems) {
        const std::size_t count = problems->names.size();
        expect_size_or_none(result.results, count, "results");
        expect_size_or_none(problems->positions, count, "problems.positions");
        for (const Problems::Model& model : problems->models) {
            expect_size(model.failed_splits, count, "failed_splits in problems");
            expect_size_or_none(model.choices, count, "choices in problems");
            expect_sizes({&model.p, &model.p_adjusted, &model.q}, problems->permutations > 0 ? count : 0, "problems");
            for (const Problems::Scores& scores : model.metrics) {
                expect_sizes({&scores.estimate, &scores.low, &scores.high}, count, "problems");
            }
        }
    }
    if (const auto& across = result.across) {
        expect_size(across->mean_ranks, across->models.size(), "across.mean_ranks");
        expect_size(across->scores, across->data_sets.size(), "across.scores");
        for (const auto& row : across->scores) {
            expect_size(row, across->models.size(), "a row of across.scores");
        }
    }
}

}  // namespace foldspan::io::json
