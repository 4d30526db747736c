#include "io/json/shapes.hpp"

#include "base/text.hpp"

#include <foldspan/error.hpp>

namespace foldspan::io::json {
namespace {

void expect_size(const auto& list, std::size_t size, const std::string& place) {
    if (list.size() != size) {
        throw Error("damaged result: " + place + " has " + counted(list.size(), "entry", "entries") + ", not " +
                    std::to_string(size));
    }
}

void expect_size_or_none(const auto& list, std::size_t size, const std::string& place) {
    if (!list.empty()) {
        expect_size(list, size, place);
    }
}

void check_plots(const Plots& plots, const std::string& place) {
    for (const auto* curves : {&plots.roc, &plots.precision_recall}) {
        for (const Curve& curve : *curves) {
            expect_size(curve.y, curve.x.size(), "a curve's y in " + place);
        }
    }
    expect_size(plots.predicted, plots.truth.size(), place + ".predicted");
    expect_size_or_none(plots.low, plots.truth.size(), place + ".low");
    expect_size(plots.high, plots.low.size(), place + ".high");
}

void check_model(const ModelResult& model, std::size_t classes, const std::string& place) {
    expect_size_or_none(model.per_class, classes, place + ".per_class");
    expect_size_or_none(model.confusion, classes, place + ".confusion");
    for (const auto& row : model.confusion) {
        expect_size(row, classes, "a row of " + place + ".confusion");
    }
    check_plots(model.plots, place + ".plots");
}

}  // namespace

void check_shapes(const Result& result) {
    const std::size_t classes = result.data.classes.size();
    expect_size_or_none(result.data.class_rows, classes, "data.class_rows");
    const FeatureColumns& columns = result.data.columns;
    expect_size_or_none(columns.names, result.data.features, "data.columns.names");
    expect_size_or_none(columns.positions, result.data.features, "data.columns.positions");
    expect_size_or_none(columns.stretches, result.data.features, "data.columns.stretches");
    expect_size_or_none(columns.levels, result.data.features, "data.columns.levels");
    for (std::size_t i = 0; i < result.models.size(); ++i) {
        check_model(result.models[i], classes, "models[" + std::to_string(i) + "]");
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
