// Against scikit-learn and SciPy; tests/reference/pipelines.py explains the splits.

#include "support/reference.hpp"
#include "base/text.hpp"
#include "models/core/chain.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/trial.hpp"

#include <foldspan/spec.hpp>

#include <cmath>

namespace foldspan::test {
namespace {

const Reference& reference() {
    static const Reference values("pipelines");
    return values;
}

double range_of(const std::vector<double>& values) { return std::ranges::max(values) - std::ranges::min(values); }

/// The data in six groups, each run of `run` rows going to the next.
Dataset in_six_groups(const Dataset& data, std::size_t run) {
    std::vector<int> groups(data.features().rows);
    for (std::size_t row = 0; row < groups.size(); ++row) {
        groups[row] = static_cast<int>(row / run % 6);
    }
    return data.grouped_by(groups);
}

std::vector<Split> outer_splits(const Dataset& data) {
    std::vector<Split> splits(3);
    for (Index held_out = 0; held_out < splits.size(); ++held_out) {
        for (Index row = 0; row < data.features().rows; ++row) {
            const Index group = data.observations().units[row];
            if (group == held_out) {
                splits[held_out].test.push_back(row);
            } else {
                splits[held_out].train.push_back(row);
                splits[held_out].counts.push_back(held_out == 2 ? 1 + group % 3 : 1);
            }
        }
    }
    return splits;
}

struct Case {
    std::string key;
    std::string spec;
    std::string metric{};
    double tolerance = 1e-7;  ///< Of the range of the outputs.
};

void check_case(const Dataset& data, const Case& one) {
    CAPTURE(one.spec);
    const std::vector<double>& expected = reference().numbers(one.key);
    const Metric aim = metric(one.metric.empty() ? "rmse" : one.metric);
    for (const bool plain : {false, true}) {
        CAPTURE(plain);
        const Trial trial = try_out(parse_model(one.spec), data, outer_splits(data),
                                    {.plain = plain, .metric = one.metric.empty() ? nullptr : &aim});
        CHECK(trial.failures.empty());
        CHECK(max_difference(trial.outputs, expected) < one.tolerance * range_of(expected));
        std::vector<double> chosen;
        chosen.reserve(trial.choices.size());
        for (const Choice& choice : trial.choices) {
            chosen.push_back(to_number(choice.value).value());
        }
        if (!chosen.empty()) {
            CHECK(chosen == reference().numbers(one.key + ".choices"));
        }
    }
}

void check_step(const std::string& key, const Step& step, const Dataset& data, double tolerance = 1e-9) {
    CAPTURE(key);
    const Rows features = data.features();
    const std::vector<Index> counts(60, 1);
    Training training{data.observations().labels(), {features.data, counts.size(), features.cols}, counts};
    training.targets = training.targets.first(counts.size());
    Context context;
    models::Transformed transformed;
    const Matrix row =
        models::fit_chain({&step, 1}, training, context, transformed).apply({features[100].data(), 1, features.cols});
    const std::vector<double>& expected = reference().numbers(key);
    CHECK(max_difference(row[0], expected) < tolerance * range_of(expected));
}

}  // namespace

TEST_CASE("each step matches scikit-learn or SciPy") {
    const Dataset fat = *real_data("tecator", "fat");
    check_step("log", logarithm(0.5), fat);
    check_step("snv", snv(), fat);
    check_step("msc", msc(), fat);
    check_step("scale", scale(), fat);
    check_step("select.values", select_best(12), fat);
    check_step("select.classes", select_best(12), *real_data("tecator", "grade"));
    for (const SavgolOptions options :
         {SavgolOptions{11, 2, 0}, {11, 2, 1}, {15, 3, 2}, {5, 4, 4}, {7, 0, 0}, {99, 3, 1}, {21, 6, 3}}) {
        const std::string key = "savgol." + std::to_string(options.window) + "." + std::to_string(options.order) + "." +
                                std::to_string(options.deriv);
        check_step(key, savgol(options), fat, 1e-7);
    }

    // The last of these components have a millionth of the first one's spread.
    check_step("pca.wide", pca(30), fat, 1e-11);
    Matrix narrow(fat.features().rows, 20);
    for (std::size_t cell = 0; cell < narrow.rows() * narrow.cols(); ++cell) {
        narrow.data()[cell] = fat.features().data[5 * cell];
    }
    check_step("pca.tall", pca(20), values_of(std::move(narrow), fat.observations().targets), 1e-11);
}

TEST_CASE("pipelines and nested tuning match scikit-learn on a regression") {
    const Dataset fat = in_six_groups(*real_data("tecator", "fat"), 1);
    for (const Case& one : std::vector<Case>{
             {"spectral", "snv | savgol(window=11,order=2,deriv=1) | scale | pls(components=5)"},
             {"log.msc", "log | msc | pls(components=8)"},
             {"pca", "scale | pca(components=12) | ridge(alpha=1e-3)"},
             {"select", "savgol(window=9,deriv=2) | select(k=10) | snv | ridge(alpha=0.1)"},
             {"pls", "pls"},
             {"pls.mae", "scale | pls", "mae"},
             {"ridge", "ridge", "rmse"},
             {"pcr", "msc | pca(components=[4,8,12,16]) | ridge(alpha=[1e-4,1e-2])"},
             {"savgol", "snv | savgol(window=5..9,deriv=[1,2]) | pls(components=[3,6,9])"},
         }) {
        check_case(fat, one);
    }
}

TEST_CASE("steps that keep gaps, then impute, match scikit-learn") {
    const Dataset fat = *real_data("tecator", "fat");
    Matrix gappy(fat.features().rows, fat.features().cols);
    for (std::size_t cell = 0; cell < gappy.rows() * gappy.cols(); ++cell) {
        gappy.data()[cell] = cell % 97 == 0 ? std::nan("") : fat.features().data[cell];
    }
    check_case(in_six_groups(values_of(std::move(gappy), fat.observations().targets), 1),
               {"gaps", "log | scale | impute | ridge(alpha=1)"});
}

TEST_CASE("tuning and probabilities match scikit-learn on two classes") {
    const Dataset grade = in_six_groups(*real_data("tecator", "grade"), 1);
    check_case(grade, {"grade", "plsda(components=1..12)"});
    // scikit-learn's own search for the sigmoid stops at about this accuracy.
    check_case(grade, {"platt", "snv | select(k=30) | ridge(alpha=0.1,probability=true)", "", 1e-5});
}

TEST_CASE("tuning and probabilities match scikit-learn and SciPy on wide spectra of four classes") {
    const auto data = real_data("olive_oil_ftir", "origin");
    if (!data) {
        return;
    }
    for (const Case& one : std::vector<Case>{
             {"oils", "snv | scale | plsda(components=1..10)"},
             {"oils.select", "select(k=[20,100,400]) | ridge(alpha=[1e-4,1e-2,1])", "f1_macro"},
             {"oils.softmax", "plsda(components=6,probability=true)", "", 1e-6},
             {"oils.balanced", "ridge(alpha=1e-2,balance=true,probability=true)", "", 1e-6},
         }) {
        check_case(in_six_groups(*data, 2), one);
    }
}

}  // namespace foldspan::test
