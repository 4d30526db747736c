#pragma once

#include "run/fitting/fitter.hpp"

#include <vector>

namespace foldspan::run {

/// One model's shared work on a whole run, of one problem or of several, and the way from it to any block's outcomes.
class BlockFitter {
public:
    /// Borrows `context`. Throws Stopped.
    BlockFitter(const RunContext& context, std::size_t model, const Allowance& allowance, std::stop_token stop);

    [[nodiscard]] Widths widths() const { return first().widths(); }
    /// That of the run's one problem, or of a typical one.
    [[nodiscard]] const Fitter& first() const { return fitters_.front(); }
    /// Fills in the outcomes. Safe from many threads if the model is. Throws Stopped.
    void fill(Block& block) const;

private:
    using Family = std::span<const Fitter* const>;

    /// For each of the family, the `wanted` tasks that it has.
    [[nodiscard]] std::vector<std::vector<Entry>> fill_family(Family family, TaskKind kind,
                                                              std::span<const Entry> wanted, bool spreads) const;
    void fill_parts(Block& block, bool spreads) const;
    void fill_lines(std::span<Entry* const> entries, bool spreads) const;

    const RunContext* context_;
    std::size_t model_;
    Allowance allowance_;
    std::stop_token stop_;
    std::vector<Fitter> fitters_;  ///< For the run itself, or else for each of RunContext::parts.
};

}  // namespace foldspan::run
