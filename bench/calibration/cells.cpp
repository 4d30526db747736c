#include "calibration/cells.hpp"

namespace foldspan::calibration {
namespace {

constexpr const char* ridge = "ridge(alpha=1)";
constexpr const char* forest = "forest(trees=30)";

// clang-format off
std::vector<Cell> design_cells() {
    return {
        {.name = "two-40", .model = ridge, .units = 40, .features = 10, .classes = 2, .rivals = 0.5, .dear_methods = true},
        {.name = "two-100", .model = ridge, .classes = 2, .rivals = 0.9, .dear_methods = true},
        {.name = "two-300", .model = ridge, .units = 300, .features = 10, .classes = 2, .signal = 1.5, .rivals = 0.5},
        {.name = "two-half", .model = ridge, .units = 60, .features = 30, .classes = 2, .signal = 2.5, .rivals = 0.5},
        {.name = "two-wide", .model = "plsda(components=3)", .units = 60, .features = 120, .classes = 2, .signal = 3, .rivals = 0.5},
        {.name = "two-spectra", .model = "plsda(components=6)", .features = 120, .classes = 2, .signal = 2.5, .spectra = true},
        {.name = "two-faint", .model = ridge, .features = 10, .classes = 2, .signal = 0.5, .rivals = 0.5},
        {.name = "two-sure", .model = ridge, .features = 10, .classes = 2, .signal = 4, .rivals = 0.5},
        {.name = "two-rare", .model = "plsda(components=2,balance=true)", .features = 10, .classes = 2, .signal = 2.5, .rare_share = 0.1, .rivals = 0.5},
        {.name = "two-groups", .model = "plsda(components=5)", .units = 40, .features = 15, .classes = 2, .signal = 2.5, .replicates = 3, .rivals = 0.5},
        {.name = "four-100", .model = "plsda(components=4)", .classes = 4, .signal = 3, .rivals = 0.9},
        {.name = "value-40", .model = ridge, .units = 40, .features = 10, .rivals = 0.5, .dear_methods = true},
        {.name = "value-100", .model = ridge, .rivals = 0.9, .dear_methods = true},
        {.name = "value-300", .model = ridge, .units = 300, .features = 10, .rivals = 0.5},
        {.name = "value-half", .model = ridge, .units = 60, .features = 30, .rivals = 0.5},
        {.name = "value-wide", .model = "ridge(alpha=30)", .units = 60, .features = 120, .signal = 3},
        {.name = "value-spectra", .model = "pls(components=6)", .features = 120, .spectra = true},
        {.name = "value-t5", .model = ridge, .features = 10, .tails = 5, .rivals = 0.5},
        {.name = "value-t3", .model = ridge, .features = 10, .tails = 3, .rivals = 0.9},
        {.name = "value-groups", .model = ridge, .units = 60, .features = 10, .replicates = 3, .rivals = 0.5},
        {.name = "cancer-40", .model = "scale | plsda(components=3)", .units = 40, .features = 30, .classes = 2, .file = "breast_cancer", .target = "diagnosis"},
        {.name = "diabetes-40", .model = "scale | ridge(alpha=10)", .units = 40, .features = 10, .file = "diabetes", .target = "progression"},
        {.name = "forest-two-40", .model = forest, .units = 40, .features = 10, .classes = 2, .rivals = 0.5, .sets = 500},
        {.name = "forest-value-40", .model = forest, .units = 40, .features = 6, .sets = 500},
        {.name = "three-spectra-40", .model = "plsda(components=5)", .units = 40, .features = 100, .classes = 3, .signal = 3.5, .spectra = true, .rivals = 0.9},
        {.name = "two-rare-300", .model = "ridge(alpha=10,balance=true)", .units = 300, .features = 15, .classes = 2, .rare_share = 0.05},
        {.name = "two-sure-300", .model = "plsda(components=2)", .units = 300, .features = 15, .classes = 2, .signal = 3.9, .rivals = 0.9},
        {.name = "three-groups", .model = ridge, .features = 12, .classes = 3, .signal = 2.5, .replicates = 2, .rivals = 0.5},
        {.name = "value-t4-300", .model = "pls(components=2)", .units = 300, .features = 12, .tails = 4, .rivals = 0.5},
        {.name = "value-spectra-40", .model = "pls(components=4)", .units = 40, .features = 100, .signal = 3, .spectra = true, .rivals = 0.9},
        {.name = "value-pls-100", .model = "pls(components=3)", .features = 30, .signal = 1.5, .rivals = 0.5},
        {.name = "value-edge", .model = "ridge(alpha=0.1)", .units = 50, .features = 35, .signal = 3, .rivals = 0.5},
        {.name = "one-tree", .model = "forest(trees=1,features=1)", .features = 6, .classes = 2, .signal = 2.5, .rivals = 0.9},
        {.name = "tuned-two-100", .model = "plsda(components=1..5)", .features = 15, .classes = 2},
        {.name = "tuned-value-40", .model = "ridge(alpha=[0.1,10,100])", .units = 40, .features = 15, .rivals = 0.5},
        {.name = "digits-100", .model = "ridge(alpha=300)", .features = 64, .classes = 10, .file = "digits", .target = "digit"},
        {.name = "spam-300", .model = "scale | plsda(components=2)", .units = 300, .features = 57, .classes = 2, .file = "spam", .target = "type", .kfold_only = true},
        {.name = "tecator-30", .model = "pls(components=6)", .units = 30, .features = 100, .file = "tecator", .target = "fat", .group = "sample"},
        {.name = "forest-three-100", .model = forest, .features = 10, .classes = 3, .signal = 2.5, .sets = 500},
        {.name = "forest-value-100", .model = forest, .features = 6, .signal = 1.5, .kfold_only = true, .sets = 500},
        {.name = "two-uneven", .model = ridge, .units = 60, .features = 10, .classes = 2, .replicates = 10, .uneven = true, .rivals = 0.5},
        {.name = "value-uneven", .model = ridge, .units = 60, .features = 10, .replicates = 10, .uneven = true, .rivals = 0.5},
        {.name = "two-large-groups", .model = ridge, .units = 50, .features = 6, .classes = 2, .signal = 4, .replicates = 20, .replicate_noise = 3, .rivals = 0.5, .kfold_only = true},
        {.name = "two-alike", .model = ridge, .features = 10, .classes = 2, .rivals = 0.999},
        {.name = "value-alike", .model = ridge, .features = 10, .rivals = 0.999},
        {.name = "tuned-value-spectra", .model = "pls(components=1..8)", .units = 60, .features = 50, .spectra = true, .kfold_only = true},
        {.name = "two-70", .model = "plsda(components=2)", .units = 70, .features = 25, .classes = 2, .signal = 2.2, .rivals = 0.7},
        {.name = "two-spectra-55", .model = "ridge(alpha=5)", .units = 55, .features = 80, .classes = 2, .signal = 3, .spectra = true, .rivals = 0.7},
        {.name = "five-150", .model = "ridge(alpha=20)", .units = 150, .features = 16, .classes = 5, .signal = 2.5, .rivals = 0.7},
        {.name = "three-uneven", .model = "plsda(components=3)", .units = 80, .features = 8, .classes = 3, .signal = 3, .replicates = 6, .uneven = true, .replicate_noise = 1, .rivals = 0.7},
        {.name = "two-alike-50", .model = "plsda(components=3)", .units = 50, .features = 12, .classes = 2, .rivals = 0.99},
        {.name = "tuned-three-60", .model = "ridge(alpha=[1,30,1000])", .units = 60, .features = 20, .classes = 3, .signal = 3, .kfold_only = true},
        {.name = "value-70", .model = "pls(components=2)", .units = 70, .features = 18, .rivals = 0.7},
        {.name = "value-steep", .model = "ridge(alpha=3)", .units = 80, .features = 45, .signal = 3, .rivals = 0.7},
        {.name = "value-large-groups", .model = ridge, .units = 50, .features = 6, .replicates = 15, .replicate_noise = 2, .rivals = 0.7, .kfold_only = true},
        {.name = "value-alike-50", .model = "pls(components=2)", .units = 50, .features = 12, .rivals = 0.99},
        {.name = "tuned-value-80", .model = "pls(components=1..4)", .units = 80, .features = 24, .signal = 1.5, .kfold_only = true},
        {.name = "cancer-100", .model = "scale | ridge(alpha=30)", .features = 30, .classes = 2, .file = "breast_cancer", .target = "diagnosis", .kfold_only = true},
    };
}

/// Steep learning curves, heavy tails, forests of the default size, and many rows.
std::vector<Cell> demanding_cells() {
    using enum Noise;
    return {
    {.name = "value-66", .model = "ridge(alpha=0.1)", .units = 66, .features = 42, .signal = 3, .rivals = 0.5},
    {.name = "value-uniform", .model = ridge, .units = 60, .features = 10, .noise = uniform},
    {.name = "value-t5-40", .model = ridge, .units = 40, .features = 5, .signal = 6, .tails = 5},
    {.name = "value-lognormal", .model = ridge, .units = 80, .features = 5, .signal = 6, .noise = lognormal, .rivals = 0.5},
    {.name = "value-gross", .model = ridge, .units = 60, .features = 5, .noise = gross, .rivals = 0.5},
    {.name = "value-gross-alone", .model = ridge, .units = 60, .features = 5, .signal = 6, .noise = gross, .kfold_only = true, .shows_limit = true},
    {.name = "value-prices", .model = ridge, .features = 8, .signal = 4, .noise = prices},
    {.name = "value-prices-40", .model = ridge, .units = 40, .features = 8, .signal = 4, .noise = prices},
    {.name = "forest100-two", .model = "forest", .units = 50, .features = 8, .classes = 2, .kfold_only = true, .sets = 500},
    {.name = "forest100-value", .model = "forest", .units = 50, .features = 6, .kfold_only = true, .sets = 500},
    {.name = "value-2000", .model = ridge, .units = 2000, .rivals = 0.5, .sets = 600},
    {.name = "value-2000-wide", .model = ridge, .units = 2000, .features = 100, .sets = 400},
    {.name = "two-5000", .model = ridge, .units = 5000, .features = 10, .classes = 2, .rivals = 0.5, .sets = 400},
    {.name = "value-20000", .model = ridge, .units = 20'000, .features = 10, .sets = 400},
    {.name = "boost-2000", .model = "boost(trees=10,rate=0.3)", .units = 2000, .features = 5, .sets = 200},
    };
}

/// Run only once every rule was settled.
std::vector<Cell> confirming_cells() {
    using enum Noise;
    return {
    {.name = "value-t6-150", .model = "pls(components=3)", .units = 150, .features = 25, .signal = 4, .tails = 6, .rivals = 0.7},
    {.name = "value-lognormal-200", .model = "ridge(alpha=5)", .units = 200, .features = 12, .signal = 4, .noise = lognormal, .rivals = 0.7},
    {.name = "value-gross-120", .model = "pls(components=2)", .units = 120, .features = 9, .signal = 5, .noise = gross},
    {.name = "value-prices-groups", .model = ridge, .units = 70, .features = 6, .signal = 3, .noise = prices, .replicates = 3},
    {.name = "value-steep-120", .model = "ridge(alpha=0.5)", .units = 120, .features = 80, .signal = 4, .rivals = 0.7},
    {.name = "two-steep-90", .model = "ridge(alpha=0.5)", .units = 90, .features = 60, .classes = 2, .signal = 3.5, .rivals = 0.7},
    {.name = "knn-three-120", .model = "knn(k=5)", .units = 120, .features = 8, .classes = 3, .signal = 3},
    {.name = "forest100-three", .model = "forest", .units = 70, .features = 7, .classes = 3, .signal = 3, .kfold_only = true, .sets = 500},
    {.name = "value-lognormal-3000", .model = "pls(components=2)", .units = 3000, .features = 30, .signal = 4, .noise = lognormal, .sets = 400},
    };
}

/// Models whose fits change by jumps, alone and against nearly identical rivals.
std::vector<Cell> family_cells() {
    constexpr const char* lasso = "enet(alpha_share=0.15,l1=1)";
    constexpr const char* svm = "svm(relative_c=1,relative_gamma=1)";
    return {
        {.name = "lasso-value", .model = lasso, .units = 60, .rivals = 0.5, .kfold_only = true},
        {.name = "lasso-value-alike", .model = lasso, .units = 60, .rivals = 0.999, .kfold_only = true},
        {.name = "lasso-two-alike", .model = lasso, .units = 60, .features = 10, .classes = 2, .rivals = 0.999, .kfold_only = true},
        {.name = "svm-two", .model = svm, .units = 60, .features = 10, .classes = 2, .rivals = 0.5, .kfold_only = true},
        {.name = "svm-two-alike", .model = svm, .units = 60, .features = 10, .classes = 2, .rivals = 0.999, .kfold_only = true},
        {.name = "svm-value-alike", .model = svm, .units = 60, .features = 10, .rivals = 0.999, .kfold_only = true},
    };
}

std::vector<Cell> baseline_cells() {
    constexpr const char* plsda = "plsda(components=2)";
    return {
        {.name = "noise-30", .model = plsda, .units = 30, .classes = 2, .signal = 0, .against_baseline = true},
        {.name = "noise-45", .model = ridge, .units = 45, .features = 5, .classes = 2, .signal = 0, .against_baseline = true},
        {.name = "noise-three-37", .model = plsda, .units = 37, .classes = 3, .signal = 0, .against_baseline = true},
        {.name = "noise-groups", .model = plsda, .units = 25, .classes = 2, .signal = 0, .replicates = 4, .uneven = true, .against_baseline = true},
    };
}

std::vector<Cell> conformal_cells() {
    return {
        {.name = "rows-40", .model = ridge, .units = 40, .features = 10, .conformal = true},
        {.name = "rows-100", .model = ridge, .conformal = true},
        {.name = "rows-wide", .model = "pls(components=3)", .units = 60, .features = 100, .spectra = true, .conformal = true},
        {.name = "rows-t3", .model = ridge, .features = 10, .tails = 3, .conformal = true},
        {.name = "rows-groups", .model = ridge, .units = 60, .features = 10, .replicates = 3, .conformal = true},
        {.name = "rows-boost", .model = "boost(trees=30,rate=0.2)", .features = 5, .conformal = true, .sets = 500},
        {.name = "rows-boost-diabetes", .model = "boost(trees=30,rate=0.2)", .features = 10, .file = "diabetes", .target = "progression", .conformal = true, .sets = 500},
        {.name = "sets-two-40", .model = ridge, .units = 40, .features = 10, .classes = 2, .conformal = true},
        {.name = "sets-two-faint", .model = ridge, .features = 10, .classes = 2, .signal = 0.5, .conformal = true},
        {.name = "sets-rare", .model = ridge, .units = 200, .features = 10, .classes = 2, .rare_share = 0.1, .conformal = true},
        {.name = "sets-four-spectra", .model = "plsda(components=5)", .units = 160, .features = 60, .classes = 4, .signal = 3, .spectra = true, .conformal = true},
        {.name = "sets-groups", .model = "plsda(components=4)", .units = 90, .features = 15, .classes = 3, .signal = 2.5, .replicates = 3, .conformal = true},
        {.name = "sets-uneven", .model = ridge, .units = 80, .features = 10, .classes = 2, .replicates = 10, .uneven = true, .conformal = true},
        {.name = "sets-tuned", .model = "plsda(components=1..4)", .units = 60, .features = 15, .classes = 2, .conformal = true, .sets = 500},
        {.name = "sets-forest", .model = forest, .features = 6, .classes = 2, .conformal = true, .sets = 500},
        {.name = "sets-digits", .model = "ridge(alpha=300)", .units = 200, .features = 64, .classes = 10, .file = "digits", .target = "digit", .conformal = true, .sets = 500},
    };
}
// clang-format on

std::vector<Cell> outside_cells() {
    const std::vector<Cell> processes{
        {.name = "linear-20", .process = Process::linear},
        {.name = "linear-100", .features = 100, .process = Process::linear},
        {.name = "logistic-20", .classes = 2, .process = Process::linear},
        {.name = "logistic-100", .features = 100, .classes = 2, .process = Process::linear},
        {.name = "friedman", .features = 10, .process = Process::friedman}};
    std::vector<Cell> cells;
    for (const Cell& process : processes) {
        for (const std::size_t units : {100U, 500U}) {
            for (const std::string model : {"ridge(alpha=10)", "lasso", "forest(trees=10)"}) {
                Cell& cell = cells.emplace_back(process);
                cell.name += "-" + std::to_string(units) + "-" + model.substr(0, model.find('('));
                cell.model = model;
                cell.units = units;
                cell.kfold_only = true;
                cell.sets = model.starts_with("forest") ? 400 : 1000;
            }
        }
    }
    return cells;
}

}  // namespace

std::vector<Cell> all_cells() {
    std::vector<Cell> cells = design_cells();
    for (const std::vector<Cell>& more : {family_cells(), outside_cells(), demanding_cells()}) {
        cells.insert(cells.end(), more.begin(), more.end());
    }
    for (Cell cell : confirming_cells()) {
        cell.confirms = true;
        cells.push_back(cell);
    }
    for (const std::vector<Cell>& more : {baseline_cells(), conformal_cells()}) {
        cells.insert(cells.end(), more.begin(), more.end());
    }
    return cells;
}

}  // namespace foldspan::calibration
