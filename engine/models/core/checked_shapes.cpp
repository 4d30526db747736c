#include "models/core/checked_shapes.hpp"

#include "base/text.hpp"
#include "models/core/chain.hpp"

#include <fmt/core.h>

namespace foldspan::models {
namespace {

void check_shapes(Rows features, std::size_t columns, MutableRows out, std::size_t outputs) {
    if (features.cols != columns) {
        throw Error(
            fmt::format("the fit was trained on {}, but is given {}. Give it the same columns, in the same order",
                        counted(columns, "column"), features.cols));
    }
    if (out.rows < features.rows || out.cols != outputs) {
        throw Error(
            fmt::format("the output is {} x {}, but must be {} x {}", out.rows, out.cols, features.rows, outputs));
    }
}

struct CheckedModel final : FittedData {
    std::unique_ptr<Fitted> model;
    std::size_t inputs = 0;
    std::size_t outputs = 0;

    void predict(Rows features, MutableRows out) const override {
        check_shapes(features, inputs, out, outputs);
        model->predict(features, out);
    }
    [[nodiscard]] Operator save() const override { return models::save(*model); }
    void explain(FeatureVectors& vectors) const override { models::explain(*model, vectors); }
};

struct CheckedStep final : FittedStepData {
    std::unique_ptr<FittedStep> step;
    std::size_t inputs = 0;

    [[nodiscard]] std::size_t columns() const override { return step->columns(); }
    void apply(Rows features, MutableRows out) const override {
        check_shapes(features, inputs, out, step->columns());
        step->apply(features, out);
    }
    [[nodiscard]] Operator save() const override { return models::save(*step); }
    void explain(FeatureVectors& vectors) const override { models::explain(*step, vectors); }
    [[nodiscard]] std::shared_ptr<const FeatureColumns> columns_after(
        std::shared_ptr<const FeatureColumns> before) const override {
        return models::columns_after(*step, inputs, std::move(before));
    }
};

}  // namespace

std::unique_ptr<Fitted> with_checked_shapes(std::unique_ptr<Fitted> model, std::size_t columns, std::size_t outputs) {
    auto checked = std::make_unique<CheckedModel>();
    checked->model = std::move(model);
    checked->inputs = columns;
    checked->outputs = outputs;
    return checked;
}

std::unique_ptr<FittedStep> with_checked_shapes(std::unique_ptr<FittedStep> step, std::size_t columns) {
    auto checked = std::make_unique<CheckedStep>();
    checked->step = std::move(step);
    checked->inputs = columns;
    return checked;
}

}  // namespace foldspan::models
