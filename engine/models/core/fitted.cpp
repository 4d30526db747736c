#include "models/core/fitted.hpp"

#include "base/text.hpp"
#include "models/core/chain.hpp"

#include <cmath>

namespace foldspan::models {
namespace {

template <class Data>
Operator save_if_data(const auto& fitted) {
    const auto* data = dynamic_cast<const Data*>(&fitted);
    refuse_if(data == nullptr, "only built-in steps and models, and those of make_savable_model(), can be saved");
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
    refuse_if(out.rows < features.rows || out.cols != outputs, "the output is {} x {}, but must be {} x {}", out.rows,
              out.cols, features.rows, outputs);
}

/// `starts` holds each row's place in the pool.
void move_rows(Operator& saved, std::map<std::vector<double>, std::size_t>& starts, std::vector<double>& pool) {
    if (saved.arrays.contains("width")) {
        const Matrix rows = saved.matrix("rows", saved.index("width", SIZE_MAX));
        saved.arrays.erase("rows");
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            const auto [entry, is_new] = starts.try_emplace({rows[row].begin(), rows[row].end()}, pool.size());
            pool.insert(pool.end(), rows[row].begin(), is_new ? rows[row].end() : rows[row].begin());
            saved.arrays["row_starts"].push_back(static_cast<double>(entry->second));
        }
    }
    std::ranges::for_each(saved.children, [&](Operator& child) { move_rows(child, starts, pool); });
}

struct CheckedModel final : FittedData {
    std::unique_ptr<Fitted> model;
    std::size_t inputs = 0;
    std::size_t outputs = 0;

    CheckedModel(std::unique_ptr<Fitted> own, std::size_t columns, std::size_t width)
        : model(std::move(own)), inputs(columns), outputs(width) {}
    void predict(Rows features, MutableRows out) const override {
        check_shapes(features, inputs, out, outputs);
        model->predict(features, out);
    }
    [[nodiscard]] Operator save() const override { return models::save(*model); }
    void explain(FeatureVectors& vectors) const override { models::explain(*model, vectors); }
    bool predict_swapped(Rows features, std::span<const Index> donors, std::span<const Index> ends,
                         MutableRows out) const override {
        const auto* data = dynamic_cast<const FittedData*>(model.get());
        return data != nullptr && data->predict_swapped(features, donors, ends, out);
    }
};

struct CheckedStep final : FittedStepData {
    std::unique_ptr<FittedStep> step;
    std::size_t inputs = 0;

    CheckedStep(std::unique_ptr<FittedStep> own, std::size_t count) : step(std::move(own)), inputs(count) {}
    [[nodiscard]] std::size_t columns() const override { return step->columns(); }
    void apply(Rows features, MutableRows out) const override {
        check_shapes(features, inputs, out, step->columns());
        step->apply(features, out);
    }
    [[nodiscard]] Operator save() const override { return models::save(*step); }
    void explain(FeatureVectors& vectors) const override { models::explain(*step, vectors); }
    [[nodiscard]] KnownColumns columns_after(KnownColumns before) const override {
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
    return mapped(array(key), [&](double value) {
        require(value >= 0 && value < static_cast<double>(below) && value == std::floor(value), key);
        return static_cast<Index>(value);
    });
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

Operator with_rows_pooled(Operator saved) {
    std::map<std::vector<double>, std::size_t> starts;
    std::vector<double> pool;
    move_rows(saved, starts, pool);
    if (!pool.empty()) {
        saved.arrays["pool"] = std::move(pool);
    }
    return saved;
}

void restore_rows(Operator& part, const Operator& pooled) {
    if (part.arrays.contains("row_starts")) {
        const std::vector<double>& pool = pooled.array("pool");
        const std::size_t width = part.index("width", pool.size() + 1);
        for (const Index start : part.indices("row_starts", pool.size() + 1 - width)) {
            std::copy_n(pool.begin() + start, width, std::back_inserter(part.arrays["rows"]));
        }
    }
    std::ranges::for_each(part.children, [&](Operator& child) { restore_rows(child, pooled); });
}

std::size_t bytes_in_file(const Operator& saved) {
    const auto bytes_of = [](const auto& array) {
        return 40 + sum_over(array.second, [](double value) { return fmt::formatted_size("{},", value); });
    };
    return 100 + sum_over(saved.arrays, bytes_of) + sum_over(saved.children, bytes_in_file);
}

Operator save(const Fitted& model) { return save_if_data<FittedData>(model); }
Operator save(const FittedStep& step) { return save_if_data<FittedStepData>(step); }

void explain(const Fitted& model, FeatureVectors& vectors) { explain_if_data<FittedData>(model, vectors); }

void explain(const FittedStep& step, FeatureVectors& vectors) { explain_if_data<FittedStepData>(step, vectors); }

std::unique_ptr<Fitted> with_checked_shapes(std::unique_ptr<Fitted> model, std::size_t columns, std::size_t outputs) {
    return std::make_unique<CheckedModel>(std::move(model), columns, outputs);
}

std::unique_ptr<FittedStep> with_checked_shapes(std::unique_ptr<FittedStep> step, std::size_t columns) {
    return std::make_unique<CheckedStep>(std::move(step), columns);
}

}  // namespace foldspan::models
