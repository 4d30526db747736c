#pragma once

#include "cli/flags/flags.hpp"

#include <foldspan/cpu.hpp>

namespace foldspan::cli {

/// --threads, --memory and --cpu-level. The getters throw Error for a wrong value.
class MachineFlags {
public:
    void declare(Flags& flags);
    /// For commands that fit nothing: --threads alone.
    void declare_threads(Flags& flags);

    /// --threads, else granted_threads().
    [[nodiscard]] std::size_t threads() const;
    /// Bytes: --memory, else granted_memory().
    [[nodiscard]] std::size_t memory() const;
    [[nodiscard]] CpuLevel cpu_level() const { return cpu_level_; }
    [[nodiscard]] bool threads_given() const { return threads_.has_value(); }
    [[nodiscard]] bool memory_given() const { return memory_.has_value(); }

private:
    std::optional<std::size_t> threads_;
    std::optional<std::size_t> memory_;
    CpuLevel cpu_level_ = default_cpu_level();
};

}  // namespace foldspan::cli
