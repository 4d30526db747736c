#pragma once

#include <foldspan/cluster.hpp>

#include <mutex>

namespace foldspan::cli {

/// MPI, from its start to its end. An MPI call that fails ends the whole job, which is MPI's default.
class World final : public cluster::Transport {
public:
    World(int& argc, char**& argv);
    ~World() override;
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    [[nodiscard]] std::size_t rank() const { return rank_; }
    [[nodiscard]] std::size_t ranks() const override { return ranks_; }
    /// This one included.
    [[nodiscard]] std::size_t ranks_on_node() const { return ranks_on_node_; }
    /// This rank's cores, divided among the ranks that may run on them. Never 0.
    [[nodiscard]] std::size_t own_cores() const { return own_cores_; }
    /// How many ranks are bound to one core of a node that has more.
    [[nodiscard]] std::size_t ranks_on_one_core() const { return ranks_on_one_core_; }

    void send(std::size_t rank, std::string_view bytes) override;
    [[nodiscard]] std::optional<cluster::Message> poll() override;

    [[noreturn]] void abort(int status);

private:
    std::mutex mutex_;  ///< MPI takes one call at a time.
    std::size_t rank_ = 0;
    std::size_t ranks_ = 1;
    std::size_t ranks_on_node_ = 1;
    std::size_t own_cores_ = 1;
    std::size_t ranks_on_one_core_ = 0;
};

}  // namespace foldspan::cli
