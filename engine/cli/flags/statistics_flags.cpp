#include "cli/flags/statistics_flags.hpp"

namespace foldspan::cli {

void StatisticsFlags::declare_seed(Flags& flags) {
    flags.heading("Statistics");
    flags.count("--seed", "N", statistics_.seed, "Decides every random draw (0)");
}

void StatisticsFlags::declare(Flags& flags) {
    declare_seed(flags);
    flags.number("--level", "L", statistics_.level, "The confidence level (0.95)");
    flags.text("--interval", "METHOD", statistics_.interval,
               "Such as adaptive or corrected-t; each plan has a default");
    flags.text("--compare", "TEST", statistics_.compare, "Such as adaptive or bayes; each plan has a default");
    flags.text("--control", "MODEL", statistics_.control, "Compare each model with this one, and not all pairs");
    flags.text("--metric", "NAME", statistics_.metric, "For tuning, comparisons and permutations (accuracy or rmse)");
    flags.number("--specificity", "S", statistics_.specificity, "Also give the sensitivity at this specificity");
    flags.count("--resamples", "B", statistics_.resamples,
                "For bootstraps of fixed predictions, and tests of features (2000)");
    flags.number("--equivalence", "D", statistics_.equivalence, "For bayes: a difference that counts as none (0.01)");
}

}  // namespace foldspan::cli
