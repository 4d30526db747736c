#include "inference/methods.hpp"

#include "base/lists.hpp"

#include <array>

namespace foldspan::inference {
namespace {

using enum Method;

constexpr auto table = std::to_array<MethodInfo>({
    {.id = unknown, .name = ""},
    {.id = none, .name = "none"},
    {.id = adaptive,
     .name = "adaptive",
     .as_interval =
         "foldspan's adaptive rule, which adds to the variance between units the covariance that the repeats "
         "show between units held out together, and takes the worse end for a loss from a studentised bootstrap",
     .as_test = "a t test with the adaptive rule's variance of the units' paired differences"},
    {.id = corrected_t,
     .name = "corrected-t",
     .as_interval = "the corrected resampled t interval (Nadeau and Bengio, 2003; Bouckaert and Frank, 2004)",
     .as_test = "the corrected resampled t test (Nadeau and Bengio, 2003; Bouckaert and Frank, 2004)"},
    {.id = conservative_z,
     .name = "conservative-z",
     .as_interval = "the conservative z interval (Nadeau and Bengio, 2003)"},
    {.id = nested_cv, .name = "nested-cv", .as_interval = "nested cross-validation (Bates et al., 2024)"},
    {.id = spread,
     .name = "spread",
     .as_interval = "the mean and standard deviation of single splits' scores, which show their spread and give no "
                    "confidence interval",
     .label = "spread of single splits, not a confidence interval"},
    {.id = block_t,
     .name = "block-t",
     .as_interval = "Student's t over the blocks' scores, which takes the blocks as independent, or the tested rows' "
                    "own sampling error where that was larger",
     .as_test = "a paired t test over the blocks",
     .label = "block-t, for the fits on earlier rows"},
    {.id = block_t,
     .name = site_t,
     .as_interval = "Student's t over the sites' scores, which is for the mean over new sites, or the tested rows' own "
                    "sampling error where that was larger",
     .as_test = "a paired t test over the sites",
     .label = "site-t, for the mean over new sites"},
    {.id = wilson, .name = "wilson", .as_interval = "the Wilson score interval (Wilson, 1927)"},
    {.id = wald, .name = "wald", .as_interval = "the Wald interval"},
    {.id = clopper_pearson,
     .name = "clopper-pearson",
     .as_interval = "the exact binomial interval (Clopper and Pearson, 1934)"},
    {.id = delong,
     .name = "delong",
     .as_interval = "DeLong's variance (DeLong et al., 1988)",
     .as_test = "DeLong's test (DeLong et al., 1988)"},
    {.id = percentile,
     .name = "percentile",
     .as_interval = "the percentile bootstrap (Efron and Tibshirani, 1993)",
     .as_test = "the percentiles of the paired differences"},
    {.id = basic, .name = "basic", .as_interval = "the basic bootstrap (Efron and Tibshirani, 1993)"},
    {.id = bca,
     .name = "bca",
     .as_interval = "the bias-corrected and accelerated bootstrap (Efron and Tibshirani, 1993)"},
    {.id = training_only,
     .name = "training-only",
     .as_interval = "percentiles over the refits, which show training variability only and leave out the test set's",
     .label = "training variability only"},
    {.id = bayes, .name = "bayes", .as_test = "the Bayesian correlated t test (Benavoli et al., 2017)"},
    {.id = paired_t, .name = "paired-t", .as_test = "the uncorrected paired t test", .ignores_overlap = true},
    {.id = wilcoxon, .name = "wilcoxon", .as_test = "the signed-rank test (Wilcoxon, 1945)", .ignores_overlap = true},
    {.id = paired_bootstrap,
     .name = "paired-bootstrap",
     .as_test = "a paired bootstrap of the test set (Efron and Tibshirani, 1993)"},
    {.id = mcnemar,
     .name = "mcnemar",
     .as_test = "the exact McNemar test (McNemar, 1947; interval after Agresti and Min, 2005)"},
    {.id = mcnemar_chi2,
     .name = "mcnemar-chi2",
     .as_test = "the chi-square McNemar test (McNemar, 1947; interval after Agresti and Min, 2005)"},
});

/// What names stood for up to a revision, the earliest first.
constexpr auto earlier = std::to_array<std::pair<std::size_t, MethodInfo>>({
    {0,
     {.id = adaptive,
      .name = "adaptive",
      .as_interval =
          "foldspan's adaptive rule, which widens the variance between folds by the instability seen between repeats",
      .as_test = "a t test with the adaptive rule's variance of the paired differences"}},
    {1,
     {.id = adaptive,
      .name = "adaptive",
      .as_interval = "foldspan's adaptive rule, which adds to the variance between units the covariance that the "
                     "repeats show between units held out together",
      .as_test = "a t test with the adaptive rule's variance of the units' paired differences"}},
    {1,
     {.id = block_t,
      .name = "block-t",
      .as_interval = "Student's t over the blocks' scores, an approximation that takes the blocks as independent",
      .as_test = "a paired t test over the blocks",
      .label = "block-t, approximate"}},
});

}  // namespace

const MethodInfo& method_info(std::string_view name, std::size_t revision) {
    for (const auto& [last, info] : earlier) {
        if (revision <= last && name == info.name) {
            return info;
        }
    }
    const auto* found = std::ranges::find(table, name, &MethodInfo::name);
    return found == table.end() ? table.front() : *found;
}

Method method_of(std::string_view name) { return method_info(name).id; }

std::string name_of(Method method) { return std::string(std::ranges::find(table, method, &MethodInfo::id)->name); }

std::vector<std::string> names_of(std::initializer_list<Method> methods) { return mapped(methods, name_of); }

Method method_for_scores(PlanKind plan) {
    switch (plan) {
        case PlanKind::holdout:
            return corrected_t;
        case PlanKind::bootstrap:
            return percentile;
        case PlanKind::forward:
        case PlanKind::hold_out_by:
            return block_t;
        default:
            return adaptive;
    }
}

}  // namespace foldspan::inference
