#include "models/core/fitted.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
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

}  // namespace

void Operator::require(bool holds, std::string_view what) const {
    if (!holds) {
        throw Error(fmt::format("the saved {} is damaged in its {}. Save the model again", in_quotes(name), what));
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

}  // namespace foldspan::models
