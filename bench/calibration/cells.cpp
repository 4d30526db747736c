#include "calibration/cells.hpp"

namespace foldspan::calibration {
namespace {

constexpr const char* ridge = "ridge(alpha=1)";
constexpr const char* forest = "forest(trees=30)";

// clang-format off
std::vector<Cell> tuning_cells() {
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
    };
}

std::vector<Cell> confirming_cells() {
    return {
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
    };
}
// clang-format on

}  // namespace

std::vector<Cell> all_cells() {
    std::vector<Cell> cells = tuning_cells();
    for (Cell& cell : confirming_cells()) {
        cell.confirms = true;
        cells.push_back(cell);
    }
    for (const Cell& cell : conformal_cells()) {
        cells.push_back(cell);
    }
    return cells;
}

}  // namespace foldspan::calibration
