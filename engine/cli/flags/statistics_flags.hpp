#pragma once

#include "cli/flags/flags.hpp"

#include <foldspan/result.hpp>

namespace foldspan::cli {

/// --seed, --level, --interval, --compare, --metric and their settings.
class StatisticsFlags {
public:
    void declare(Flags& flags);
    /// For commands that use nothing else: --seed alone.
    void declare_seed(Flags& flags);

    [[nodiscard]] const Statistics& statistics() const { return statistics_; }

private:
    Statistics statistics_;
};

}  // namespace foldspan::cli
