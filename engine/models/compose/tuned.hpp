#pragma once

#include <foldspan/step.hpp>
#include <foldspan/tuning.hpp>

#include <algorithm>

namespace foldspan::models {

/// What a spec says of its grid besides the candidates.
struct GridKind {
    /// For each candidate, the ends of the first grid that it lies beyond. It is tried only where the best of the first
    /// grid lies at all of them. May be empty.
    std::vector<std::vector<Choice>> ends{};
    bool is_bare = false;          ///< A built-in model without steps, and without a number that the user chose.
    bool spells_built_in = false;  ///< The user typed a built-in grid, so it has that identity but does not go on.

    [[nodiscard]] bool goes_on() const {
        return std::ranges::any_of(ends, [](const auto& own) { return !own.empty(); });
    }
};

Model tuned(std::vector<Candidate> candidates, const TuningOptions& options, GridKind kind);

/// That of the first tuned part of `model`; null if it has none.
const GridKind* grid_kind_of(const Model& model);

// These three give a model with the tree of its parts, not that of a spec.

/// `model`, whose tuning also chooses whether `step` comes first.
Model with_optional_step(const Model& model, const Step& step);

/// The model, whose built-in grids no longer go on.
Model with_first_grid(const Model& model);

/// `model`, tuned for `aim` whatever the main metric is.
Model with_aim(const Model& model, const Metric& aim);

/// The options as the parameters of a SpecTree. Identities hold them, so only the folds are named at their default.
std::vector<std::pair<std::string, std::string>> settings_of(const TuningOptions& options);

/// Reads the parameters that settings_of() wrote.
TuningOptions tuning_options(const SpecTree& tree);

/// As a parameter, it stands for all at once, so that a race can say how far each candidate got.
inline constexpr const char* whole_candidate = "candidate";

/// The node of tuned(), whose children are its candidates.
inline constexpr std::string_view tuned_node = "tuned";
/// The node that follows a spec's tree where its tuning is not the default.
inline constexpr std::string_view tuning_node = "tuning";

}  // namespace foldspan::models
