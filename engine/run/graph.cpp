// models -> limiter -> steps -> prepare -> claim <-> fit -> gather -> summary
//              ^                            |
//              '--------- release <---------'
//
// The limiter admits as many models as memory allows, and the arena has as many threads as may fit at once. For a model
// that is not thread-safe, one serial node stands in for prepare, fit and release.

#include "base/handover.hpp"
#include "run/execution.hpp"
#include "run/fitting/fitter.hpp"

#include <tbb/flow_graph.h>
#include <tbb/task_arena.h>

#include <mutex>
#include <set>
#include <thread>

namespace foldspan::run {
namespace {

namespace flow = tbb::flow;

/// Only its address is used: a node's body cannot read its graph's before it has taken over.
const char task_start = 0;

void send(auto& node, const auto& message) {
    hand_over(&task_start);
    node.try_put(message);
}

/// Something that runs a model's own code.
struct Call {
    enum class Kind { prepare, fit, release } kind = Kind::prepare;
    std::size_t model = 0;
    std::shared_ptr<Block> block{};
};

/// What may have made room for another block.
struct Event {
    enum class Kind { prepared, fitted, gathered } kind = Kind::gathered;
    std::size_t model = 0;
};

class Graph {
public:
    Graph(const RunContext& context, const MemoryPlan& memory, const Phase& phase, WorkSource& source,
          std::span<double> shared_seconds)
        : context_(context),
          allowance_{memory.splits_at_once, memory.targets_at_once, memory.spare(),
                     std::bind_front(&WorkSource::count_inner_fits, &source)},
          phase_(phase),
          source_(source),
          shared_seconds_(shared_seconds),
          models_(phase.end) {
        flow::make_edge(waiting_, limiter_);
        flow::make_edge(limiter_, steps_);
    }

    void run(const std::stop_token& stop) {
        const std::stop_callback forward_stop(stop, [this] { stop_.request_stop(); });
        for (std::size_t model = phase_.first; model < phase_.end; ++model) {
            send(waiting_, model);
        }
        for (;;) {
            send(gather_, flow::continue_msg());
            graph_.wait_for_all();
            take_over(&task_start);
            if (error_) {
                std::rethrow_exception(error_);
            }
            Context{.stop = stop_.get_token()}.throw_if_stopped();
            if (released_ == phase_.end - phase_.first) {
                return;
            }
            // The source is waiting for another rank's block.
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }

private:
    struct ModelState {
        std::unique_ptr<BlockFitter> fitter;
        Widths widths;
        std::size_t blocks = 0;  ///< Claimed, and not yet fitted.
        bool handed_out = false;
        TaskKind kind = TaskKind::plan;  ///< Of the last block.
        bool claims_ahead = true;        ///< Until that is refused, for this kind of work.
    };

    /// No exception reaches TBB: it would cancel the loops inside other fits, which would then return half a model.
    /// Isolation keeps a thread that waits in such a loop from starting a second block meanwhile.
    template <class Message>
    struct Body {
        Graph* graph;
        void (Graph::*task)(const Message&);

        flow::continue_msg operator()(const Message& message) const {
            take_over(&task_start);
            try {
                if (!graph->stop_.stop_requested()) {
                    tbb::this_task_arena::isolate([&] { (graph->*task)(unwatched_copy(message)); });
                }
            } catch (...) {
                std::call_once(graph->failed_, [this] { graph->error_ = std::current_exception(); });
                graph->stop_.request_stop();
            }
            hand_over(&task_start);
            return {};
        }
    };

    /// Not a std::function, which would read its own state before take_over().
    template <class Message>
    Body<Message> body(void (Graph::*task)(const Message&)) {
        return {this, task};
    }

    [[nodiscard]] bool is_serial(std::size_t model) const { return !context_.models[model].traits().thread_safe; }

    void start(const Call& call) {
        auto& parallel = call.kind == Call::Kind::fit ? fit_ : prepare_;
        send(is_serial(call.model) ? serial_ : parallel, call);
    }

    /// Shared work needs little memory for each thread, so it may have more of them than the fits.
    void do_shared_work(std::size_t model, const std::function<void()>& work) {
        const CpuClock clock;
        with_threads(phase_.shared_threads > phase_.threads ? phase_.shared_threads : 0, work);
        shared_seconds_[model] += clock.seconds();
    }

    void apply_steps(const std::size_t& model) {
        if (!source_.has_work(model)) {
            start({Call::Kind::release, model});
            return;
        }
        do_shared_work(model,
                       [&] { context_.shared_steps.apply(model, context_.preparation(model, stop_.get_token())); });
        start({Call::Kind::prepare, model});
    }

    void perform(const Call& call) {
        std::unique_ptr<BlockFitter>& fitter = models_[call.model].fitter;
        switch (call.kind) {
            case Call::Kind::prepare:
                do_shared_work(call.model, [&] {
                    fitter = std::make_unique<BlockFitter>(context_, call.model, allowance_, stop_.get_token());
                });
                send(claim_, Event{Event::Kind::prepared, call.model});
                break;
            case Call::Kind::fit:
                fitter->fill(*call.block);
                source_.deliver(std::move(*call.block));
                send(claim_, Event{Event::Kind::fitted, call.model});
                send(gather_, flow::continue_msg());
                break;
            case Call::Kind::release:
                fitter.reset();
                ++released_;
                send(limiter_.decrementer(), flow::continue_msg());
                break;
        }
    }

    void gather(const flow::continue_msg& /*signal*/) {
        for (const std::size_t model : source_.gather()) {
            send(summary_, model);
        }
        send(claim_, Event{});
    }

    void summarise(const std::size_t& model) { source_.summarise(model); }

    /// Earlier models go first.
    void claim(const Event& event) {
        if (event.kind == Event::Kind::prepared) {
            live_.insert(event.model);
            models_[event.model].widths = models_[event.model].fitter->widths();
        } else if (event.kind == Event::Kind::fitted) {
            --models_[event.model].blocks;
            --blocks_in_flight(event.model);
        }
        std::erase_if(live_, [this](std::size_t model) {
            claim_blocks(model);
            const bool is_done = models_[model].handed_out && models_[model].blocks == 0;
            if (is_done) {
                start({Call::Kind::release, model});
            }
            return is_done;
        });
    }

    std::size_t& blocks_in_flight(std::size_t model) { return is_serial(model) ? serial_blocks_ : parallel_blocks_; }

    /// One block more than there are threads waits in the fit node, so that no thread waits for a claim.
    void claim_blocks(std::size_t model) {
        ModelState& state = models_[model];
        const std::size_t lanes = is_serial(model) ? 1 : phase_.threads;
        std::size_t& blocks = blocks_in_flight(model);
        while (!state.handed_out && blocks < lanes + (lanes > 1 && state.claims_ahead ? 1 : 0)) {
            const bool ahead = blocks == lanes;
            std::optional<Block> block = source_.claim(model, state.widths, ahead);
            if (!block) {
                state.handed_out = !source_.has_work(model);
                state.claims_ahead = false;
                return;
            }
            state.claims_ahead = state.claims_ahead || block->kind != state.kind;
            state.kind = block->kind;
            ++state.blocks;
            ++blocks;
            start({Call::Kind::fit, model, std::make_shared<Block>(std::move(*block))});
        }
    }

    const RunContext& context_;
    Allowance allowance_;
    Phase phase_;
    WorkSource& source_;
    std::span<double> shared_seconds_;
    std::stop_source stop_;
    std::once_flag failed_;
    std::exception_ptr error_;
    std::atomic<std::size_t> released_ = 0;

    // But for the fitters, these belong to the claim node.
    std::vector<ModelState> models_;
    std::set<std::size_t> live_;
    std::size_t parallel_blocks_ = 0;
    std::size_t serial_blocks_ = 0;

    tbb::task_group_context group_{tbb::task_group_context::isolated};
    flow::graph graph_{group_};
    flow::queue_node<std::size_t> waiting_{graph_};
    flow::limiter_node<std::size_t> limiter_{graph_, phase_.models_at_once};
    flow::function_node<std::size_t> steps_{graph_, flow::serial, body(&Graph::apply_steps)};
    flow::function_node<Call> prepare_{graph_, flow::unlimited, body(&Graph::perform)};
    flow::function_node<Call> fit_{graph_, phase_.threads, body(&Graph::perform)};
    flow::function_node<Call> serial_{graph_, flow::serial, body(&Graph::perform)};
    flow::function_node<Event> claim_{graph_, flow::serial, body(&Graph::claim), flow::node_priority_t{2}};
    flow::function_node<flow::continue_msg> gather_{graph_, flow::serial, body(&Graph::gather),
                                                    flow::node_priority_t{1}};
    flow::function_node<std::size_t> summary_{graph_, flow::unlimited, body(&Graph::summarise)};
};

}  // namespace

std::vector<double> run_blocks(const RunContext& context, const MemoryPlan& memory, WorkSource& source,
                               const std::stop_token& stop) {
    std::vector<double> shared_seconds(context.models.size());
    for (const Phase& phase : memory.phases()) {
        with_threads(phase.threads < memory.threads ? phase.threads : 0,
                     [&] { Graph(context, memory, phase, source, shared_seconds).run(stop); });
    }
    return shared_seconds;
}

}  // namespace foldspan::run
