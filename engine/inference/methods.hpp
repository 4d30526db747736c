#pragma once

#include <foldspan/result.hpp>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace foldspan::inference {

/// The intervals and tests, in the order of their table.
enum class Method {
    unknown,
    none,
    adaptive,
    corrected_t,
    conservative_z,
    nested_cv,
    spread,
    block_t,
    wilson,
    wald,
    clopper_pearson,
    delong,
    percentile,
    basic,
    bca,
    training_only,
    bayes,
    paired_t,
    wilcoxon,
    paired_bootstrap,
    mcnemar,
    mcnemar_chi2
};

struct MethodInfo {
    Method id;
    std::string_view name;  ///< As users type it and results report it.
    /// For the methods paragraph. One is empty where the method cannot play that part.
    std::string_view as_interval{};
    std::string_view as_test{};
    std::string_view label{};      ///< For a caption, where the name alone would mislead.
    bool ignores_overlap = false;  ///< It takes splits that share their rows for independent ones.
};

/// The name of Method::block_t where the blocks are sites, and how many of them it needs.
inline constexpr std::string_view site_t = "site-t";
inline constexpr std::size_t fewest_sites = 4;

/// The Result::methods_revision of new results. It rises when a name comes to stand for another rule.
inline constexpr std::size_t methods_revision = 2;

/// What the name stood for in that revision. A result of a later release may name a method that is `unknown` here.
const MethodInfo& method_info(std::string_view name, std::size_t revision = methods_revision);
Method method_of(std::string_view name);

std::string name_of(Method method);
std::vector<std::string> names_of(std::initializer_list<Method> methods);

/// The interval and the test for a plan, where only its splits' scores are known.
Method method_for_scores(PlanKind plan);

}  // namespace foldspan::inference
