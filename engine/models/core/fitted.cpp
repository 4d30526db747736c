#include "models/core/fitted.hpp"

#include "base/text.hpp"
#include "models/core/chain.hpp"

#include <cmath>

namespace foldspan::models {
namespace {

template <class Data>
Operator save_if_data(const auto& fitted) {
    const auto* data = dynamic_cast<const Data*>(&fitted);
    if (data == nullptr) {
        throw Error("only built-in steps and models, and those of make_savable_model(), can be saved");
    }
    return data->save();
}

template <class Data>
void explain_if_data(const auto& fitted, FeatureVectors& vectors) {
    if (const auto* data = dynamic_cast<const Data*>(&fitted)) {
        data->explain(vectors);
    } else {
        vectors = {};
    }
}

void check_shapes(Rows features, std::size_t columns, MutableRows out, std::size_t outputs) {
    if (features.cols != columns) {
        throw_error("the fit was trained on {}, but is given {}. Give it the same columns, in the same order",
                    counted(columns, "column"), features.cols);
    }
    if (out.rows < features.rows || out.cols != outputs) {
        throw_error("the output is {} x {}, but must be {} x {}", out.rows, out.cols, features.rows, outputs);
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

void Operator::require(bool holds, std::string_view what) const {
    if (!holds) {
        throw_error("the saved {} is damaged in its {}. Save the model again", in_quotes(name), what);
    }
}

const std::vector<double>& Operator::array(const std::string& key) const {
    const auto found = arrays.find(key);
    require(found != arrays.end(), key);
    return found->second;
}

const std::vector<double>& Operator::array(const std::string& key, std::size_t size) const {
    require(array(key).size() == size, key);
    return array(key);
}

std::vector<Index> Operator::indices(const std::string& key, std::size_t below) const {
    std::vector<Index> whole;
    for (const double value : array(key)) {
        require(value >= 0 && value < static_cast<double>(below) && value == std::floor(value), key);
        whole.push_back(static_cast<Index>(value));
    }
    return whole;
}

std::size_t Operator::index(const std::string& key, std::size_t below) const {
    require(array(key).size() == 1, key);
    return indices(key, below).front();
}

Matrix Operator::matrix(const std::string& key, std::size_t cols) const {
    const std::vector<double>& values = array(key);
    require(cols > 0 && !values.empty() && values.size() % cols == 0, key);
    Matrix rows(values.size() / cols, cols);
    std::ranges::copy(values, rows.data());
    return rows;
}

Operator save(const Fitted& model) { return save_if_data<FittedData>(model); }
Operator save(const FittedStep& step) { return save_if_data<FittedStepData>(step); }

void explain(const Fitted& model, FeatureVectors& vectors) { explain_if_data<FittedData>(model, vectors); }

void explain(const FittedStep& step, FeatureVectors& vectors) { explain_if_data<FittedStepData>(step, vectors); }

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
