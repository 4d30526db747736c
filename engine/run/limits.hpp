#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace foldspan::run {

/// Where a process learns what it has been granted.
struct Surroundings {
    std::filesystem::path root = "/";  ///< Holds proc and the cgroup file systems.
    /// An environment variable; empty if unset.
    std::function<std::string(const char* name)> variable;
    std::size_t affinity = 1;       ///< The cores that it may run on.
    std::size_t address_space = 0;  ///< Bytes; 0 means no limit.
};

/// The least of the affinity mask, Slurm's grant and the cgroup's quota, rounded up. Never 0.
std::size_t granted_threads(const Surroundings& surroundings);

/// Bytes: the least of the cgroup's limit, Slurm's, ulimit's and the machine's memory with its swap, or 0 if none is
/// known.
std::size_t granted_memory(const Surroundings& surroundings);

}  // namespace foldspan::run
