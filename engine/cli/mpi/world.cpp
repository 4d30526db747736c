#include "cli/mpi/world.hpp"

#include "cli/commands.hpp"

#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <fstream>
#include <iostream>
#include <thread>

namespace foldspan::cli {
namespace {

constexpr int tag = 0;

std::size_t asked(int (*query)(MPI_Comm, int*), MPI_Comm ranks) {
    int answer = 0;
    query(ranks, &answer);
    return static_cast<std::size_t>(answer);
}

/// The cores of the main thread, which is what the launcher binds.
cpu_set_t own_affinity() {
    cpu_set_t cores;
    if (::sched_getaffinity(0, sizeof cores, &cores) != 0) {
        std::memset(&cores, 0xFF, sizeof cores);
    }
    return cores;
}

}  // namespace

World::World(int& argc, char**& argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) {
        std::cerr << "foldspan-mpi: this MPI library was built without support for threads\n";
        abort(static_cast<int>(ExitStatus::failed));
    }
    rank_ = asked(MPI_Comm_rank, MPI_COMM_WORLD);
    ranks_ = asked(MPI_Comm_size, MPI_COMM_WORLD);

    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    ranks_on_node_ = asked(MPI_Comm_size, node);
    const cpu_set_t own = own_affinity();
    std::vector<cpu_set_t> all(ranks_on_node_);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, node);
    MPI_Comm_free(&node);

    const auto sharers = std::ranges::count_if(all, [&](cpu_set_t other) {
        CPU_AND(&other, &other, &own);
        return CPU_COUNT(&other) > 0;
    });
    own_cores_ = static_cast<std::size_t>(std::max<std::ptrdiff_t>(CPU_COUNT(&own) / sharers, 1));

    // Launchers bind to a core with all of its hardware threads.
    const int threads_a_core = std::ifstream("/sys/devices/system/cpu/smt/active").peek() == '1' ? 2 : 1;
    int confined = CPU_COUNT(&own) <= threads_a_core && CPU_COUNT(&own) < ::sysconf(_SC_NPROCESSORS_ONLN) ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &confined, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    ranks_on_one_core_ = static_cast<std::size_t>(confined);
}

World::~World() { MPI_Finalize(); }

void World::send(std::size_t rank, std::string_view bytes) {
    if (bytes.size() > INT_MAX) {
        throw SystemError("one block's results exceed the 2 GiB that an MPI message holds. Use --shard instead.");
    }
    std::unique_lock lock(mutex_);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, static_cast<int>(rank), tag, MPI_COMM_WORLD,
              &request);
    for (;;) {
        int sent = 0;
        MPI_Test(&request, &sent, MPI_STATUS_IGNORE);
        if (sent != 0) {
            return;
        }
        // Other threads must be able to receive meanwhile, or two ranks that send to each other would both wait.
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::microseconds(50));
        lock.lock();
    }
}

std::optional<cluster::Message> World::poll() {
    const std::lock_guard lock(mutex_);
    int arrived = 0;
    MPI_Status status{};
    // Open MPI looks first and makes progress afterwards, so only a second look sees what has just come in.
    for (int look = 0; look < 2 && arrived == 0; ++look) {
        MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &arrived, &status);
    }
    if (arrived == 0) {
        return std::nullopt;
    }
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    cluster::Message message{static_cast<std::size_t>(status.MPI_SOURCE),
                             std::string(static_cast<std::size_t>(size), '\0')};
    MPI_Recv(message.bytes.data(), size, MPI_BYTE, status.MPI_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
}

void World::abort(int status) {
    const std::lock_guard lock(mutex_);
    MPI_Abort(MPI_COMM_WORLD, status);
    ::_exit(status);
}

}  // namespace foldspan::cli
