#pragma once

#include "models/core/parameters.hpp"
#include "spec/syntax.hpp"

#include <optional>

namespace foldspan::spec {

/// The most settings that one spec may ask to try.
inline constexpr std::size_t most_candidates = 1000;

/// A value turned so that lower is simpler.
double complexity(const models::Declaration& parameter, double value);

/// The values that a spec gives one parameter: distinct, valid, and the simplest first.
class Axis {
public:
    /// Borrows `parameter`. Throws Error, which says what values it takes.
    Axis(const models::Declaration& parameter, const std::vector<ValueText>& typed);

    [[nodiscard]] const std::string& name() const { return parameter_->name; }
    [[nodiscard]] std::size_t size() const { return values_.size(); }
    /// One value, as a spec would give it.
    [[nodiscard]] std::string text(std::size_t index) const;
    /// All values, as a spec would give them.
    [[nodiscard]] std::string text() const;
    /// Adds the values of Declaration::further.
    void go_on();

    /// For a value that go_on() has added, the end of the first grid that it lies beyond.
    [[nodiscard]] std::optional<std::size_t> end_before(std::size_t index) const;

    /// Whether the value lies at an end of the axis or of the first grid, with valid values beyond it.
    [[nodiscard]] bool on_edge(std::size_t index) const;

private:
    const models::Declaration* parameter_;
    /// Flags and words are held by their place in the list of valid ones, and auto as infinity.
    std::vector<double> values_;
    std::size_t first_ = 0;  ///< With `last_`: the ends of the first grid.
    std::size_t last_ = 0;
};

}  // namespace foldspan::spec
