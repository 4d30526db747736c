#include "base/parallel.hpp"
#include "base/text.hpp"
#include "run/memory.hpp"

#include <foldspan/cpu.hpp>

#include <tbb/info.h>

#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>

namespace foldspan::run {
namespace {

namespace fs = std::filesystem;

/// Version 1 of cgroups writes "no limit" as a number near 2^63.
constexpr double no_limit = 0x1p60;

double positive_or_no_limit(std::string_view text) {
    const std::optional<double> number = to_number(text);
    return number && *number > 0 ? std::min(*number, no_limit) : no_limit;
}

std::vector<std::string> words_of(std::istream&& in) {
    return {std::istream_iterator<std::string>(in), std::istream_iterator<std::string>()};
}

double number_in(const fs::path& file, std::size_t position = 0) {
    const std::vector<std::string> words = words_of(std::ifstream(file));
    return position < words.size() ? positive_or_no_limit(words[position]) : no_limit;
}

bool names_controller(const std::string& list, const std::string& controller) {
    return ("," + list + ",").find("," + controller + ",") != std::string::npos;
}

/// The process's cgroup for a controller of version 1, or with an empty one for version 2.
fs::path own_cgroup(const fs::path& root, const std::string& controller) {
    std::ifstream cgroups(root / "proc/self/cgroup");
    for (std::string id, controllers, path;
         std::getline(cgroups, id, ':') && std::getline(cgroups, controllers, ':') && std::getline(cgroups, path);) {
        if (names_controller(controllers, controller)) {
            return path;
        }
    }
    return "/";
}

/// The folders of the process's cgroups and of all their parents, any of which may hold the limit.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
    std::vector<fs::path> folders;
    std::ifstream mounts(root / "proc/self/mountinfo");
    for (std::string line; std::getline(mounts, line);) {
        // The fourth word is the mounted cgroup and the fifth its folder; the last three are type, source and options.
        const std::vector<std::string> words = words_of(std::istringstream(line));
        const std::string type = words.size() >= 10 ? words[words.size() - 3] : "";
        if (type != "cgroup2" && (type != "cgroup" || !names_controller(words.back(), controller))) {
            continue;
        }
        fs::path folder = root / fs::path(words[4]).relative_path();
        folders.push_back(folder);
        const fs::path own = own_cgroup(root, type == "cgroup" ? controller : "");
        for (const fs::path& step : own.lexically_relative(words[3])) {
            if (step == "..") {
                break;
            }
            folders.push_back(folder /= step);
        }
    }
    return folders;
}

double machine_memory(const fs::path& root) {
    const std::vector<std::string> words = words_of(std::ifstream(root / "proc/meminfo"));
    const double kibibytes = sum_over(std::max<std::size_t>(words.size(), 1) - 1, [&](std::size_t word) {
        return words[word] == "MemTotal:" || words[word] == "SwapTotal:" ? to_number(words[word + 1]).value_or(0) : 0;
    });
    return kibibytes > 0 ? 1024 * kibibytes : no_limit;
}

/// The job's CPUs on this node, divided among the tasks that a launcher has started there.
double slurm_share(const Surroundings& surroundings) {
    const auto leading_number = [&](const char* name) {
        const std::string text = surroundings.variable(name);
        return positive_or_no_limit(text.substr(0, text.find_first_of("(,")));
    };
    for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"}) {
        if (leading_number(name) < no_limit && leading_number("SLURM_CPUS_PER_TASK") == no_limit) {
            return std::floor(leading_number("SLURM_CPUS_ON_NODE") / leading_number(name));
        }
    }
    return leading_number("SLURM_CPUS_ON_NODE");
}

double cores_of(double quota, double period) { return std::max(quota, period) < no_limit ? quota / period : no_limit; }

Surroundings own_surroundings() {
    const auto variable = [](const char* name) -> std::string {
        const char* value = std::getenv(name);
        return value != nullptr ? value : "";
    };
    return {"/", variable, static_cast<std::size_t>(tbb::info::default_concurrency()), address_space_limit()};
}

}  // namespace

std::size_t granted_threads(const Surroundings& surroundings) {
    double cores =
        std::min({static_cast<double>(surroundings.affinity),
                  positive_or_no_limit(surroundings.variable("SLURM_CPUS_PER_TASK")), slurm_share(surroundings)});
    for (const fs::path& folder : cgroup_folders(surroundings.root, "cpu")) {
        cores = std::min({cores, cores_of(number_in(folder / "cpu.max"), number_in(folder / "cpu.max", 1)),
                          cores_of(number_in(folder / "cpu.cfs_quota_us"), number_in(folder / "cpu.cfs_period_us"))});
    }
    return static_cast<std::size_t>(std::max(std::ceil(cores), 1.0));
}

std::size_t granted_memory(const Surroundings& surroundings) {
    constexpr double mebibyte = 0x1p20;
    const auto slurm = [&](const char* name) { return positive_or_no_limit(surroundings.variable(name)); };
    const double cpus =
        slurm("SLURM_CPUS_ON_NODE") < no_limit ? slurm("SLURM_CPUS_ON_NODE") : slurm("SLURM_CPUS_PER_TASK");
    double bytes =
        mebibyte * std::min(slurm("SLURM_MEM_PER_NODE"), slurm("SLURM_MEM_PER_CPU") * (cpus < no_limit ? cpus : 1));
    for (const fs::path& folder : cgroup_folders(surroundings.root, "memory")) {
        bytes = std::min({bytes, number_in(folder / "memory.max"), number_in(folder / "memory.limit_in_bytes")});
    }
    bytes = std::min({bytes, machine_memory(surroundings.root),
                      surroundings.address_space > 0 ? static_cast<double>(surroundings.address_space) : no_limit});
    return bytes < no_limit ? static_cast<std::size_t>(bytes) : 0;
}

}  // namespace foldspan::run

namespace foldspan {

std::size_t granted_threads() { return run::granted_threads(run::own_surroundings()); }

std::size_t granted_memory() { return run::granted_memory(run::own_surroundings()); }

}  // namespace foldspan
