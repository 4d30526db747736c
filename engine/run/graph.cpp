#include "run/graph.hpp"

#include "base/handover.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "run/fitter.hpp"

#include <tbb/flow_graph.h>
#include <tbb/task_arena.h>

#include <mutex>
#include <thread>

namespace foldspan::run {
namespace {

namespace flow = tbb::flow;

/// Only its address is used: a node's body cannot read its graph's before it has taken over.
const char task_start = 0;

/// Wraps the body of a node.
template <class Body>
auto node_body(Body body) {
    return [body](const auto& message) {
        take_over(&task_start);
        return body(message);
    };
}

/// prepare -> fit -> gather. A flow graph's nodes queue without limit, so work enters only through dispatch(), which
/// starts a task when a thread, the memory and, for a model that is not thread-safe, the one serial lane are free.
class Graph {
public:
    Graph(const RunContext& context, const MemoryPlan& memory, WorkSource& source)
        : context_(context),
          memory_(memory),
          source_(source),
          models_(context.models.size()),
          prepare_node_(graph_, flow::unlimited,
                        node_body([this](std::size_t model) { return guarded([&] { prepare(model); }); })),
          fit_node_(graph_, flow::unlimited,
                    node_body([this](const std::shared_ptr<Block>& block) { return guarded([&] { fit(*block); }); })),
          gather_node_(graph_, flow::serial,
                       node_body([this](flow::continue_msg) { return guarded([&] { gather(); }); }),
                       flow::node_priority_t{1}) {
        flow::make_edge(fit_node_, gather_node_);
    }

    std::vector<double> run(const std::stop_token& stop) {
        const std::stop_callback forward_stop(stop, [this] { stop_.request_stop(); });
        for (;;) {
            guarded([] {});
            hand_over(&task_start);
            gather_node_.try_put({});
            graph_.wait_for_all();
            take_over(&graph_);
            if (error_) {
                std::rethrow_exception(error_);
            }
            if (stop_.stop_requested()) {
                throw Stopped();
            }
            if (next_model_ == models_.size() && live_.empty()) {
                break;
            }
            // The source is waiting for another rank's block.
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        std::vector<double> seconds;
        seconds.reserve(models_.size());
        for (const ModelState& model : models_) {
            seconds.push_back(model.shared_seconds);
        }
        return seconds;
    }

private:
    struct ModelState {
        std::unique_ptr<Fitter> fitter;  ///< Null until prepared.
        std::size_t running = 0;
        bool handed_out = false;
        double shared_seconds = 0;
    };

    /// No exception reaches TBB: it would cancel the loops inside other fits, which would then return half a model.
    /// Isolation keeps a thread that waits in such a loop from starting a second block meanwhile.
    flow::continue_msg guarded(const std::function<void()>& task) {
        try {
            if (!stop_.stop_requested()) {
                tbb::this_task_arena::isolate(task);
                dispatch();
            }
        } catch (...) {
            const std::lock_guard lock(mutex_);
            error_ = error_ ? error_ : std::current_exception();
            stop_.request_stop();
        }
        hand_over(&graph_);
        return {};
    }

    void prepare(std::size_t model) {
        const Stopwatch stopwatch;
        auto fitter = std::make_unique<Fitter>(context_, model, memory_.splits_at_once, stop_.get_token());
        const std::lock_guard lock(mutex_);
        models_[model].fitter = std::move(fitter);
        models_[model].shared_seconds = stopwatch.seconds();
        end_task(model);
    }

    void fit(Block& block) {
        const std::size_t model = block.model;
        models_[model].fitter->fill(block);
        source_.deliver(std::move(block));
        const std::lock_guard lock(mutex_);
        end_task(model);
    }

    void gather() {
        take_over(&gather_node_);
        source_.gather();
        hand_over(&gather_node_);
    }

    /// Earlier models go first; a thread that would otherwise be idle prepares the next.
    void dispatch() {
        const std::lock_guard lock(mutex_);
        for (const std::size_t model : live_) {
            start_blocks(model);
        }
        std::erase_if(live_, [this](std::size_t model) { return retire(model); });
        for (; next_model_ < models_.size() && may_prepare(next_model_); ++next_model_) {
            if (source_.has_work(next_model_)) {
                live_.push_back(next_model_);
                shared_bytes_ += memory_.models[next_model_].shared;
                begin_task(next_model_);
                hand_over(&task_start);
                prepare_node_.try_put(next_model_);
            }
        }
    }

    void start_blocks(std::size_t model) {
        ModelState& state = models_[model];
        while (state.fitter && !state.handed_out && may_start(model, 0)) {
            std::optional<Block> block = source_.claim(model, state.fitter->width());
            if (!block) {
                state.handed_out = !source_.has_work(model);
                return;
            }
            begin_task(model);
            const auto message = std::make_shared<Block>(std::move(*block));
            hand_over(&task_start);
            fit_node_.try_put(message);
        }
    }

    /// Frees the shared work of a model that is done. That too is a call into the model.
    bool retire(std::size_t model) {
        ModelState& state = models_[model];
        if (!state.handed_out || state.running > 0 || (is_serial(model) && serial_lane_taken_)) {
            return false;
        }
        state.fitter.reset();
        shared_bytes_ -= memory_.models[model].shared;
        return true;
    }

    [[nodiscard]] bool is_serial(std::size_t model) const { return !context_.models[model].traits().thread_safe; }

    [[nodiscard]] bool has_room(std::size_t bytes) const {
        return memory_.limit == 0 || memory_.fixed + shared_bytes_ + bytes <= memory_.limit;
    }

    [[nodiscard]] bool may_start(std::size_t model, std::size_t new_shared_bytes) const {
        return running_ < threads_ && !(is_serial(model) && serial_lane_taken_) && !stop_.stop_requested() &&
               has_room(new_shared_bytes + call_bytes_ + memory_.models[model].per_call);
    }

    [[nodiscard]] bool may_prepare(std::size_t model) const {
        const std::size_t shared = memory_.models[model].shared;
        const bool leaves_room = std::ranges::all_of(
            live_, [&](std::size_t earlier) { return has_room(shared + memory_.models[earlier].per_call); });
        return live_.size() < threads_ && leaves_room && may_start(model, shared);
    }

    void begin_task(std::size_t model) {
        ++running_;
        ++models_[model].running;
        call_bytes_ += memory_.models[model].per_call;
        serial_lane_taken_ = serial_lane_taken_ || is_serial(model);
    }

    void end_task(std::size_t model) {
        --running_;
        --models_[model].running;
        call_bytes_ -= memory_.models[model].per_call;
        serial_lane_taken_ = serial_lane_taken_ && !is_serial(model);
    }

    const RunContext& context_;
    const MemoryPlan& memory_;
    WorkSource& source_;
    const std::size_t threads_ = current_threads();
    std::stop_source stop_;

    std::mutex mutex_;  ///< Guards all down to error_.
    std::vector<ModelState> models_;
    std::vector<std::size_t> live_;  ///< The models whose shared work exists or is under way, rising.
    std::size_t next_model_ = 0;
    std::size_t running_ = 0;
    std::size_t shared_bytes_ = 0;
    std::size_t call_bytes_ = 0;
    bool serial_lane_taken_ = false;
    std::exception_ptr error_;

    tbb::task_group_context group_{tbb::task_group_context::isolated};
    flow::graph graph_{group_};
    flow::function_node<std::size_t> prepare_node_;
    flow::function_node<std::shared_ptr<Block>> fit_node_;
    flow::function_node<flow::continue_msg> gather_node_;
};

}  // namespace

std::vector<double> run_blocks(const RunContext& context, const MemoryPlan& memory, WorkSource& source,
                               const std::stop_token& stop) {
    return Graph(context, memory, source).run(stop);
}

}  // namespace foldspan::run
