#pragma once

#include "cli/flags/data_flags.hpp"

namespace foldspan::cli {

/// The flags that choose a plan.
class PlanFlags {
public:
    void declare(Flags& flags);

    /// Reads the --test or --splits file. Throws Error where the flags belong to different plans.
    /// Without any of them, the plan is the one that `interval` needs, or else k-fold.
    [[nodiscard]] Plan plan(const DataFile& file, const DataFlags& data_flags, std::string_view interval = {}) const;
    /// The file that plan() reads, if any.
    [[nodiscard]] const std::string& file() const { return test_.empty() ? splits_ : test_; }

private:
    void refuse_mixed_plans(bool has_time) const;

    std::optional<std::size_t> folds_;
    std::optional<std::size_t> repeats_;
    std::optional<std::size_t> bootstrap_;
    bool leave_one_out_ = false;
    std::optional<double> holdout_;
    std::optional<std::size_t> forward_;
    std::optional<std::size_t> gap_;
    std::optional<double> time_gap_;
    std::optional<std::size_t> window_;
    std::string splits_;
    std::string test_;
};

}  // namespace foldspan::cli
