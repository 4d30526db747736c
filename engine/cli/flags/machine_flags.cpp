#include "cli/flags/machine_flags.hpp"

#include "base/text.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

namespace foldspan::cli {
namespace {

CpuLevel parse_cpu_level(const std::string& text) {
    std::vector<std::string> names;
    for (const CpuLevel level : {CpuLevel::baseline, CpuLevel::avx2, CpuLevel::avx512}) {
        if (text == names.emplace_back(to_string(level))) {
            if (!cpu_supports(level)) {
                throw Error(fmt::format("--cpu-level {}: this CPU lacks that level; its own is {}.", text,
                                        to_string(default_cpu_level())));
            }
            return level;
        }
    }
    throw_unknown("CPU level", text, names);
}

}  // namespace

void MachineFlags::declare_threads(Flags& flags) {
    flags.heading("Machine");
    flags.count("--threads", "N", threads_,
                "The number of threads. Default: all the cores that the system, Slurm or a container allows");
}

void MachineFlags::declare(Flags& flags) {
    declare_threads(flags);
    flags.custom(
        "--memory", "SIZE",
        [this](const std::string& text) {
            memory_ = parse_bytes(text);
            if (!memory_) {
                throw Error(fmt::format("--memory takes a size such as 500M or 16G, not {}.", in_quotes(text)));
            }
        },
        "The memory to stay within, such as 16G. Default: the machine's, or any lower limit from Slurm, a container or "
        "ulimit");
    flags.custom(
        "--cpu-level", "LEVEL", [this](const std::string& text) { cpu_level_ = parse_cpu_level(text); },
        "baseline, avx2 or avx512. Pin it for the same bytes on every node of a mixed cluster");
}

std::size_t MachineFlags::threads() const {
    if (threads_ == 0) {
        throw Error("--threads must be 1 or more. Leave it out to use every core that the job was given.");
    }
    return threads_ ? *threads_ : granted_threads();
}

std::size_t MachineFlags::memory() const { return memory_ ? *memory_ : granted_memory(); }

}  // namespace foldspan::cli
