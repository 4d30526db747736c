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
    };
}

std::vector<Cell> confirming_cells() {
    return {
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

/// Models whose fits change by jumps, alone and against nearly identical rivals.
std::vector<Cell> family_cells() {
    constexpr const char* lasso = "enet(alpha_share=0.15,l1=1)";
    constexpr const char* svm = "svm(relative_c=1,relative_gamma=1)";
    return {
        {.name = "lasso-value", .model = lasso, .units = 60, .rivals = 0.5, .kfold_only = true, .sets = 1000},
        {.name = "lasso-value-alike", .model = lasso, .units = 60, .rivals = 0.999, .kfold_only = true, .sets = 1000},
        {.name = "lasso-two-alike", .model = lasso, .units = 60, .features = 10, .classes = 2, .rivals = 0.999, .kfold_only = true, .sets = 1000},
        {.name = "svm-two", .model = svm, .units = 60, .features = 10, .classes = 2, .rivals = 0.5, .kfold_only = true, .sets = 1000},
        {.name = "svm-two-alike", .model = svm, .units = 60, .features = 10, .classes = 2, .rivals = 0.999, .kfold_only = true, .sets = 1000},
        {.name = "svm-value-alike", .model = svm, .units = 60, .features = 10, .rivals = 0.999, .kfold_only = true, .sets = 1000},
    };
}

std::vector<Cell> baseline_cells() {
    constexpr const char* plsda = "plsda(components=2)";
    return {
        {.name = "noise-30", .model = plsda, .units = 30, .classes = 2, .signal = 0, .against_baseline = true, .sets = 1000},
        {.name = "noise-45", .model = ridge, .units = 45, .features = 5, .classes = 2, .signal = 0, .against_baseline = true, .sets = 1000},
        {.name = "noise-three-37", .model = plsda, .units = 37, .classes = 3, .signal = 0, .against_baseline = true, .sets = 1000},
        {.name = "noise-groups", .model = plsda, .units = 25, .classes = 2, .signal = 0, .replicates = 4, .uneven = true, .against_baseline = true, .sets = 1000},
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
                cell.sets = model.starts_with("forest") ? 500 : 2000;
            }
        }
    }
    return cells;
}

}  // namespace

std::vector<Cell> all_cells() {
    std::vector<Cell> cells = design_cells();
    for (const std::vector<Cell>& more : {confirming_cells(), family_cells(), outside_cells()}) {
        for (Cell cell : more) {
            cell.confirms = true;
            cells.push_back(cell);
        }
    }
    for (const std::vector<Cell>& more : {baseline_cells(), conformal_cells()}) {
        cells.insert(cells.end(), more.begin(), more.end());
    }
    return cells;
}

}  // namespace foldspan::calibration
