#include "support/runs.hpp"

#include <foldspan/cluster.hpp>
#include <foldspan/linear.hpp>

#include <array>
#include <deque>
#include <mutex>
#include <thread>

using namespace foldspan;
using namespace foldspan::test;
using namespace std::chrono_literals;

namespace {

constexpr std::size_t rank_count = 3;

/// The arguments of evaluate(), in one piece.
struct Inputs {
    Dataset data;
    std::vector<Model> models;
    Plan plan;
    Options options;
};

struct Mailboxes {
    std::mutex mutex;
    std::array<std::deque<cluster::Message>, rank_count> boxes;
};

/// Stands in for MPI, with threads for ranks.
class LocalTransport final : public cluster::Transport {
public:
    LocalTransport(Mailboxes& mail, std::size_t rank) : mail_(&mail), rank_(rank) {}

    [[nodiscard]] std::size_t ranks() const override { return rank_count; }
    void send(std::size_t rank, std::string_view bytes) override {
        const std::lock_guard lock(mail_->mutex);
        mail_->boxes.at(rank).push_back({rank_, std::string(bytes)});
    }
    [[nodiscard]] std::optional<cluster::Message> poll() override {
        const std::lock_guard lock(mail_->mutex);
        std::deque<cluster::Message>& box = mail_->boxes.at(rank_);
        if (box.empty()) {
            return std::nullopt;
        }
        cluster::Message message = std::move(box.front());
        box.pop_front();
        return message;
    }

private:
    Mailboxes* mail_;
    std::size_t rank_;
};

Result run_on_ranks(const std::function<Inputs(std::size_t rank)>& inputs_of) {
    Mailboxes mail;
    std::vector<std::jthread> others;
    for (std::size_t rank = 1; rank < rank_count; ++rank) {
        others.emplace_back([&, rank] {
            LocalTransport transport(mail, rank);
            cluster::Worker worker(transport);
            cluster::Ending ending = cluster::Ending::done;
            try {
                if (worker.await_start()) {
                    const auto [data, models, plan, options] = inputs_of(rank);
                    worker.assist(data, models, plan, options);
                }
            } catch (const Stopped&) {
                ending = cluster::Ending::stopped;
            } catch (const std::exception&) {
                ending = cluster::Ending::failed;
            }
            worker.leave(ending);
        });
    }
    LocalTransport transport(mail, 0);
    cluster::Coordinator coordinator(transport);
    try {
        const auto [data, models, plan, options] = inputs_of(0);
        Result result = coordinator.evaluate(data, models, plan, options);
        CHECK(coordinator.dismiss(60s));
        return result;
    } catch (const Error&) {
        CHECK(coordinator.dismiss(60s));
        throw;
    }
}

}  // namespace

TEST_CASE("ranks follow a run of automatic length through its stages") {
    Inputs inputs{
        random_classes(60, 4, 2, 1), {ridge(), baseline()}, KFold{5, automatic}, {.permutations = 3, .threads = 1}};
    const Result result = run_on_ranks([&](std::size_t /*rank*/) { return inputs; });
    CHECK(result.plan.repeats > 3);
    CHECK((numbers_of(result) == numbers_of(evaluate(inputs.data, inputs.models, inputs.plan, inputs.options))));
}

TEST_CASE("ranks claim blocks as they free up, and each split is fitted once") {
    const Dataset data = random_values(30, 4, 1);
    const KFold plan{5, 20};
    std::array<std::atomic<int>, rank_count> fits{};
    // Rank 0 is held in its first fit until the others have done all the rest. They wait for it to begin, since blocks
    // grow once a fit has been timed, and a late rank 0 would hold more than one split.
    const auto must_wait = [&fits](std::size_t rank) {
        return rank == 0 ? fits[0] + fits[1] + fits[2] < 100 : fits[0] == 0;
    };
    const auto inputs_of = [&](std::size_t rank) {
        const Model model = mean_model("mean", [&fits, &must_wait, rank](const Training&, Context&) {
            ++fits.at(rank);
            for (int wait = 0; must_wait(rank) && wait < 20000; ++wait) {
                std::this_thread::sleep_for(1ms);
            }
        });
        return Inputs{data, {model, ridge()}, plan, {.threads = 1}};
    };
    const Result result = run_on_ranks(inputs_of);
    CHECK(fits[0] == 1);
    CHECK(fits[0] + fits[1] + fits[2] == 100);
    CHECK(result.run.ranks == 3);
    CHECK(numbers_of(result) == numbers_of(evaluate(data, {mean_model("mean"), ridge()}, plan)));
}

TEST_CASE("a rank that runs out of memory in the middle ends the run") {
    const Dataset data = random_values(30, 4, 1);
    const auto inputs_of = [&](std::size_t rank) {
        const Model model = mean_model("mean", [rank](const Training&, Context& context) {
            if (rank == 2) {
                throw std::bad_alloc();
            }
            for (int wait = 0; !context.stop.stop_requested() && wait < 2000; ++wait) {
                std::this_thread::sleep_for(1ms);
            }
        });
        return Inputs{data, {model}, KFold{5, 2}, {.threads = 1}};
    };
    CHECK_ERROR(run_on_ranks(inputs_of), "rank 2 failed");
}
