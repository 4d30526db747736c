#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foldspan::spec {

/// How much there is to a built-in model.
struct Complexity {
    int flexibility = 0;
    std::size_t steps = 0;
    bool is_tuned = false;
    std::string family{};            ///< The model's name, with the names of its settings.
    std::vector<double> settings{};  ///< Lower is simpler. They can be compared only within a family.

    /// By each member in turn.
    [[nodiscard]] bool is_below(const Complexity& other) const;
};

/// Empty if the model has a caller's parts.
std::optional<Complexity> complexity_of(std::string_view identity);

}  // namespace foldspan::spec
