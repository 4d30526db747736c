#include "base/text.hpp"
#include "run/memory.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

#include <map>

using namespace foldspan;

namespace {

/// A made-up machine with 64 cores.
struct Machine {
    test::TempFolder root;
    std::map<std::string, std::string> variables;

    void write(const std::string& name, const std::string& text) const {
        std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
        root.write(name, text + "\n");
    }
    [[nodiscard]] run::Surroundings surroundings() {
        return {root.path(), [this](const char* name) { return variables[name]; }, 64};
    }
    std::size_t threads() { return run::granted_threads(surroundings()); }
    std::size_t mebibytes() { return run::granted_memory(surroundings()) >> 20U; }
};

}  // namespace

TEST_CASE("Slurm's variables limit threads and memory") {
    Machine machine;
    CHECK(machine.threads() == 64);
    CHECK(machine.mebibytes() == 0);
    machine.variables = {{"SLURM_CPUS_PER_TASK", "6"}, {"SLURM_MEM_PER_CPU", "100"}};
    CHECK(machine.threads() == 6);
    CHECK(machine.mebibytes() == 600);
    machine.variables = {{"SLURM_CPUS_PER_TASK", "128"}, {"SLURM_MEM_PER_NODE", "4096"}};
    CHECK(machine.threads() == 64);
    CHECK(machine.mebibytes() == 4096);
    machine.variables = {{"SLURM_CPUS_ON_NODE", "12"}};
    CHECK(machine.threads() == 12);
    machine.variables["SLURM_STEP_TASKS_PER_NODE"] = "4(x2),3";
    CHECK(machine.threads() == 3);
    machine.variables["OMPI_COMM_WORLD_LOCAL_SIZE"] = "2";
    CHECK(machine.threads() == 6);
    // To Slurm, 0 means all of the node's memory.
    machine.variables = {{"SLURM_CPUS_PER_TASK", "many"}, {"SLURM_MEM_PER_NODE", "0"}};
    CHECK(machine.threads() == 64);
    CHECK(machine.mebibytes() == 0);
    machine.write("proc/meminfo", "MemTotal: 8388608 kB\nMemFree: 1024 kB\nSwapTotal: 1048576 kB");
    CHECK(machine.mebibytes() == 9216);
}

TEST_CASE("the tightest of a cgroup and its parents counts") {
    Machine machine;
    machine.write("proc/self/cgroup", "0::/job/step");
    machine.write("proc/self/mountinfo", "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw");
    machine.write("sys/fs/cgroup/job/step/cpu.max", "max 100000");
    machine.write("sys/fs/cgroup/job/step/memory.max", "max");
    CHECK(machine.threads() == 64);
    CHECK(machine.mebibytes() == 0);
    machine.write("sys/fs/cgroup/job/cpu.max", "250000 100000");
    machine.write("sys/fs/cgroup/job/memory.max", "1073741824");
    machine.write("sys/fs/cgroup/other/memory.max", "1048576");
    CHECK(machine.threads() == 3);
    CHECK(machine.mebibytes() == 1024);
}

TEST_CASE("cgroups of version 1 are read, also inside a container") {
    Machine machine;
    machine.write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc/inner");
    machine.write("proc/self/mountinfo",
                  "31 25 0:27 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
                  "32 25 0:28 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory");
    machine.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
    machine.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
    machine.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
    CHECK(machine.threads() == 64);
    CHECK(machine.mebibytes() == 0);
    machine.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "20000");
    machine.write("sys/fs/cgroup/memory/inner/memory.limit_in_bytes", "524288000");
    CHECK(machine.threads() == 1);
    CHECK(machine.mebibytes() == 500);
}

TEST_CASE("sizes are read and shown in powers of 1024") {
    CHECK(parse_bytes("512M") == 536870912);
    CHECK(parse_bytes("1.5GiB") == 1610612736);
    CHECK(parse_bytes("2 kb") == 2048);
    CHECK(parse_bytes("1000") == 1000);
    for (const char* wrong : {"", "G", "0", "-1G", "5 parsecs", "1e3", "1.2.3M", "99999999P"}) {
        CHECK_FALSE(parse_bytes(wrong).has_value());
    }
    CHECK(readable_bytes(1610612737) == "1.6 GiB");
    CHECK(readable_bytes(524288000) == "500 MiB");
}
