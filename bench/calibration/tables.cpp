#include "calibration/tables.hpp"

#include "calibration/population.hpp"
#include "calibration/trial.hpp"
#include "inference/stats/basics.hpp"
#include "metrics/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace foldspan::calibration {
namespace {

using Row = std::vector<std::string>;
using Cells = std::vector<Finished>;

void print_row(const Row& row) {
    for (const std::string& text : row) {
        fmt::print("| {} ", text);
    }
    fmt::print("|\n");
}

void print_head(std::string_view title, const Row& head) {
    fmt::print("\n### {}\n\n", title);
    print_row(head);
    print_row(Row(head.size(), "---"));
}

Sums sums(const Finished& done, const Key& key) {
    const auto found = done.tallies.find(key);
    return found == done.tallies.end() ? Sums{} : found->second;
}

std::string number(double value, int decimals) {
    return std::isnan(value) ? "" : fmt::format("{:.{}f}", value, decimals);
}

std::string percent(double rate) { return number(100 * rate, 1); }

std::string main_metric(const Cell& cell) { return cell.classes > 0 ? "accuracy" : "rmse"; }

std::string loss_metric(const Cell& cell) { return cell.classes > 0 ? "accuracy" : "mse"; }

std::string label(const Cell& cell) {
    return cell.name + (cell.hard() ? " (h)" : "") + (has_exact_truth(cell) ? " (e)" : "") +
           (cell.confirms ? " (c)" : "");
}

/// Against the corrected t on 10 x 10 folds.
double relative_width(const Finished& done, const Key& key) {
    return sums(done, key).mean_size() / sums(done, {"10x10", "corrected-t", key[2]}).mean_size();
}

/// A quantile over the cells that have the figure.
double over_cells(const Cells& cells, double p, const std::function<double(const Finished&)>& figure) {
    std::vector<double> values;
    for (const Finished& done : cells) {
        if (const double value = figure(done); !std::isnan(value)) {
            values.push_back(value);
        }
    }
    std::ranges::sort(values);
    return inference::sorted_quantile(values, p);
}

/// The number of cells near the level, the lowest coverage in ordinary and in hard cells, the median coverage, and the
/// median width.
Row coverage_summary(Row row, const Cells& cells, const std::function<Key(const Cell&)>& key) {
    const auto rate = [&](const Finished& done) { return sums(done, key(done.cell)).rate(); };
    const auto near =
        std::ranges::count_if(cells, [&](const Finished& done) { return rate(done) >= 0.93 && rate(done) <= 0.98; });
    const auto all = std::ranges::count_if(cells, [&](const Finished& done) { return !std::isnan(rate(done)); });
    row.push_back(fmt::format("{} of {}", near, all));
    for (const bool hard : {false, true}) {
        row.push_back(percent(over_cells(
            cells, 0, [&](const Finished& done) { return done.cell.hard() == hard ? rate(done) : undefined; })));
    }
    row.push_back(percent(over_cells(cells, 0.5, rate)));
    row.push_back(
        number(over_cells(cells, 0.5, [&](const Finished& done) { return relative_width(done, key(done.cell)); }), 2));
    return row;
}

void print_methods(const Cells& cells) {
    std::vector<std::array<std::string, 2>> methods{{"10x10", "adaptive"},
                                                    {"10x10", "corrected-t"},
                                                    {"10x10", "nested-cv"},
                                                    {"10x10", "spread"},
                                                    {"10x10", "fold-scores"}};
    for (const KFold& plan : other_folds) {
        methods.push_back({name_of(plan), "adaptive"});
    }
    methods.insert(methods.end(), {{"auto", "adaptive"},
                                   {"leave-one-out", "adaptive"},
                                   {"bootstrap", "adaptive"},
                                   {"holdout", "adaptive"},
                                   {"3x1/own", "adaptive"},
                                   {"bootstrap/own", "adaptive"},
                                   {"holdout/own", "adaptive"},
                                   {"forward/own", "block-t"},
                                   {"forward", "block-t"},
                                   {"bootstrap", "percentile"},
                                   {"holdout", "corrected-t"},
                                   {"holdout", "conservative-z"},
                                   {"10x10", "sd/sqrt(J)"},
                                   {"ignored-groups", "adaptive"}});
    print_head("Each interval, for accuracy or RMSE",
               {"plan", "interval", "within 93-98", "lowest, ordinary", "lowest, hard", "median", "width"});
    for (const auto& method : methods) {
        const auto key = [&](const Cell& cell) {
            return Key{method[0], method[1], method[1] == "fold-scores" ? loss_metric(cell) : main_metric(cell)};
        };

        print_row(coverage_summary({method[0], method[1]}, cells, key));
    }
}

void print_metrics(const Cells& cells) {
    print_head("The default for 10 x 10 folds, for each metric",
               {"metric", "within 93-98", "lowest, ordinary", "lowest, hard", "median", "width", "corrected t's lowest",
                "leave-one-out's lowest", "bootstrap's lowest"});
    Row names;
    for (const metrics::MetricInfo& info : metrics::all_metrics()) {
        // Sensitivity is recall by another name.
        if (info.needs != metrics::Needs::quantiles && info.needs != metrics::Needs::sets &&
            info.id != metrics::MetricId::sensitivity) {
            names.emplace_back(info.name);
        }
    }
    names.insert(names.end(), {"class_precision", "class_recall", "class_f1"});
    for (const std::string& name : names) {
        Row row = coverage_summary({name}, cells, [&](const Cell& /*cell*/) { return Key{"10x10", "adaptive", name}; });
        for (const Key& key : {Key{"10x10", "corrected-t", name}, Key{"leave-one-out", "adaptive", name},
                               Key{"bootstrap", "adaptive", name}}) {
            row.push_back(percent(over_cells(cells, 0, [&](const Finished& done) { return sums(done, key).rate(); })));
        }
        print_row(row);
    }
}

void print_cells(const Cells& cells) {
    print_head("Each cell, for accuracy or RMSE",
               {"cell", "model", "units x features", "true score", "10 x 10", "corrected t", "leave-one-out",
                "bootstrap", "worst plan", "worst metric on 10 x 10", "repeats of auto"});
    for (const Finished& done : cells) {
        const Cell& cell = done.cell;
        if (cell.conformal || cell.against_baseline || cell.outside()) {
            continue;
        }
        const auto both = [&](const char* plan, const char* method) {
            const Key key{plan, method, main_metric(cell)};
            const Sums found = sums(done, key);
            return found.sets > 0 ? fmt::format("{} ({:.2f})", percent(found.rate()), relative_width(done, key)) : "";
        };
        std::pair<double, std::string> worst{2, ""};
        std::pair<double, std::string> worst_plan = worst;
        for (const auto& [key, found] : done.tallies) {
            if (key[0] == "10x10" && key[1] == "adaptive") {
                worst = std::min(worst, {found.rate(), key[2]});
            }
            if (key[1] == "adaptive" && key[2] == main_metric(cell) && key[0].find('/') == std::string::npos &&
                key[0] != "ignored-groups" && key[0] != "auto") {
                worst_plan = std::min(worst_plan, {found.rate(), key[0]});
            }
        }
        std::string model = cell.model;
        if (const std::size_t bar = model.find('|'); bar != std::string::npos) {
            model.insert(bar, "\\");
        }
        print_row({label(cell), "`" + model + "`", fmt::format("{} x {}", cell.units, cell.features),
                   number(sums(done, {"truth", "mean", main_metric(cell)}).rate(), 2), both("10x10", "adaptive"),
                   percent(sums(done, {"10x10", "corrected-t", main_metric(cell)}).rate()),
                   both("leave-one-out", "adaptive"), both("bootstrap", "adaptive"),
                   percent(worst_plan.first) + " " + worst_plan.second, percent(worst.first) + " " + worst.second,
                   number(sums(done, {"auto", "length", "repeats"}).mean_size(), 1)});
    }
}

std::string rejections(const Finished& done, const std::string& plan, const std::string& test,
                       const std::string& metric) {
    return percent(sums(done, {plan + "/twin", test, metric}).rate()) + " / " +
           percent(sums(done, {plan + "/weak", test, metric}).rate());
}

void print_tests(const Cells& cells) {
    print_head("Tests on 10 x 10 folds: false positives / power",
               {"cell", "adaptive", "corrected-t", "share of its power", "adaptive, AUC or MAE",
                "corrected-t, AUC or MAE", "difference covered"});
    for (const Finished& done : cells) {
        const std::string main = main_metric(done.cell);
        const std::string other = done.cell.classes > 0 ? "auc" : "mae";
        const auto power = [&](const char* test) { return sums(done, {"10x10/weak", test, main}).rate(); };
        if (done.cell.rivals > 0) {
            print_row({label(done.cell), rejections(done, "10x10", "adaptive", main),
                       rejections(done, "10x10", "corrected-t", main),
                       number(power("adaptive") / power("corrected-t"), 2),
                       rejections(done, "10x10", "adaptive", other), rejections(done, "10x10", "corrected-t", other),
                       percent(sums(done, {"10x10/difference", "adaptive", main}).rate())});
        }
    }
}

void print_test_summary(const Cells& cells) {
    std::vector<std::array<std::string, 2>> tests{
        {"10x10", "adaptive"}, {"10x10", "corrected-t"}, {"10x10", "fold-scores"}};
    for (const KFold& plan : other_folds) {
        tests.push_back({name_of(plan), "adaptive"});
    }
    tests.insert(tests.end(), {{"leave-one-out", "adaptive"},
                               {"bootstrap", "adaptive"},
                               {"holdout", "adaptive"},
                               {"holdout/own", "adaptive"},
                               {"forward", "block-t"},
                               {"10x10", "paired-t"},
                               {"10x10", "wilcoxon"}});
    print_head("Each test: false positives and power",
               {"plan", "test", "median", "highest", "AUC or MAE: highest", "power"});
    for (const auto& test : tests) {
        const auto rate = [&](const Finished& done) {
            return sums(done, {test[0] + "/twin", test[1], main_metric(done.cell)}).rate();
        };
        const auto other = [&](const Finished& done) {
            return sums(done, {test[0] + "/twin", test[1], done.cell.classes > 0 ? "auc" : "mae"}).rate();
        };
        const auto power = [&](const Finished& done) {
            const std::string metric = main_metric(done.cell);
            return sums(done, {test[0] + "/weak", test[1], metric}).rate() /
                   sums(done, {"10x10/weak", "adaptive", metric}).rate();
        };
        print_row({test[0], test[1], percent(over_cells(cells, 0.5, rate)), percent(over_cells(cells, 1, rate)),
                   percent(over_cells(cells, 1, other)), number(over_cells(cells, 0.5, power), 2)});
    }
}

void print_baselines(const Cells& cells) {
    const Row plans{"10x10", "3x1", "bootstrap", "leave-one-out", "holdout"};
    Row head{"cell"};
    head.insert(head.end(), plans.begin(), plans.end());
    head.insert(head.end(), {"automatic permutations: p passes", "under 60 of them"});
    print_head("A model against the baseline on noise: beats it / differs from it", head);
    for (const Finished& done : cells) {
        Row row{done.cell.name};
        for (const std::string& plan : plans) {
            row.push_back(percent(sums(done, {plan, "baseline", "beaten"}).rate()) + " / " +
                          percent(sums(done, {plan, "baseline", "differs"}).rate()));
        }
        for (const char* what : {"rejects", "short"}) {
            row.push_back(percent(sums(done, {"permutations", "auto", what}).rate()));
        }
        if (done.cell.against_baseline) {
            print_row(row);
        }
    }
}

/// In the units of the processes' paper.
void print_outside(const Cells& cells) {
    const std::vector<std::array<std::string, 2>> methods{
        {"10x10", "adaptive"}, {"5x5", "nested-cv"}, {"10x10", "corrected-t"}};
    print_head("The outside processes, for accuracy or MSE: coverage (width in standard deviations of the estimate)",
               {"cell", "adaptive", "nested-cv", "corrected-t"});
    std::vector<Sums> totals(methods.size());
    for (const Finished& done : cells) {
        if (!done.cell.outside()) {
            continue;
        }
        const Sums estimates = sums(done, {"10x10", "estimate", loss_metric(done.cell)});
        const double deviation = std::sqrt(estimates.mean_size() - estimates.rate() * estimates.rate());
        Row row{done.cell.name};
        for (std::size_t i = 0; i < methods.size(); ++i) {
            const Sums found = sums(done, {methods[i][0], methods[i][1], loss_metric(done.cell)});
            const double width = found.mean_size() / deviation;
            row.push_back(fmt::format("{} ({:.1f})", percent(found.rate()), width));
            totals[i] = {totals[i].sets + 1, totals[i].hits + std::max(0.95 - found.rate(), 0.0),
                         totals[i].size + width};
        }
        print_row(row);
    }
    Row row{"mean shortfall (mean width)"};
    for (const Sums& total : totals) {
        row.push_back(fmt::format("{} ({:.1f})", percent(total.rate()), total.mean_size()));
    }
    print_row(row);
}

void print_prediction_intervals(const Cells& cells) {
    const Row methods{"split", "cv+", "jackknife+", "cqr", "quantile"};
    Row head{"cell", "model", "units x features"};
    head.insert(head.end(), methods.begin(), methods.end());
    print_head(fmt::format("Prediction intervals at {:.0f}%: coverage (standard error)", 100 * prediction_level), head);
    for (const Finished& done : cells) {
        if (!done.cell.conformal || done.cell.classes > 0) {
            continue;
        }
        Row row{done.cell.name, "`" + done.cell.model + "`",
                fmt::format("{} x {}", done.cell.units, done.cell.features)};
        for (const std::string& method : methods) {
            const Sums found = sums(done, {"rows", method, "pi_coverage"});
            const double error = std::sqrt((found.mean_size() - found.rate() * found.rate()) / found.sets);
            row.push_back(found.sets > 0 ? fmt::format("{} ({})", percent(found.rate()), percent(error)) : "");
        }
        print_row(row);
    }
}

void print_prediction_sets(const Cells& cells) {
    const Row methods{"split", "cv+", "jackknife+"};
    Row head{"cell", "model", "units x features", "classes"};
    head.insert(head.end(), methods.begin(), methods.end());
    print_head(fmt::format("Prediction sets at {:.0f}%: coverage / that of the worst class (mean size)",
                           100 * prediction_level),
               head);
    for (const Finished& done : cells) {
        const Cell& cell = done.cell;
        if (!cell.conformal || cell.classes == 0) {
            continue;
        }
        Row row{cell.name, "`" + cell.model + "`", fmt::format("{} x {}", cell.units, cell.features),
                std::to_string(cell.classes)};
        for (const std::string& method : methods) {
            const Sums all = sums(done, {"sets", method, "all"});
            double worst = 1;
            for (std::size_t label = 0; label < cell.classes; ++label) {
                worst = std::min(worst, sums(done, {"sets", method, std::to_string(label)}).rate());
            }
            row.push_back(fmt::format("{} / {} ({:.2f})", percent(all.rate()), percent(worst), all.mean_size()));
        }
        print_row(row);
    }
}

}  // namespace

void print_tables(const Cells& cells) {
    Cells counted = cells;
    std::erase_if(counted, [](const Finished& done) { return done.cell.shows_limit; });
    print_methods(counted);
    print_metrics(counted);
    print_cells(cells);
    print_outside(cells);
    print_test_summary(cells);
    print_tests(cells);
    print_baselines(cells);
    print_prediction_intervals(cells);
    print_prediction_sets(cells);
}

}  // namespace foldspan::calibration
