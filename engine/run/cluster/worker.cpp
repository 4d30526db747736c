#include "base/parallel.hpp"
#include "base/text.hpp"
#include "run/cluster/messages.hpp"
#include "run/stages.hpp"

#include <mutex>
#include <thread>

namespace foldspan::cluster {

/// Rank 0's tracker, as another rank sees it. It also listens for the dismissal while the fits run.
class Worker::RemoteTracker final : public run::WorkSource {
public:
    RemoteTracker(Worker& worker, std::stop_source stop)
        : worker_(worker), stop_(std::move(stop)), listener_([this](const std::stop_token& leaving) {
              while (!leaving.stop_requested()) {
                  std::this_thread::sleep_for(std::chrono::milliseconds(10));
                  const std::lock_guard lock(receiving_);
                  static_cast<void>(receive());
              }
          }) {}

    /// Work that has run out stays so, and the answer to a claim tells that too.
    bool has_work(std::size_t model) override { return exhausted_ != model && ask(model, {0}, false).first; }

    std::optional<run::Block> claim(std::size_t model, const run::Widths& widths, bool ahead) override {
        auto [has_more, block] = ask(model, widths, ahead);
        if (!has_more) {
            exhausted_ = model;
        }
        return block.entries.empty() ? std::nullopt : std::optional(std::move(block));
    }

    void deliver(run::Block block) override {
        worker_.transport_->send(0, encoded(run::MessageKind::deliver) + run::encode_block(block));
    }
    /// Rank 0 does these two.
    std::vector<std::size_t> gather() override { return {}; }
    void summarise(std::size_t /*model*/) override {}

private:
    std::optional<std::string> receive() {
        std::optional<std::string> body = worker_.receive();
        if (worker_.dismissed_) {
            stop_.request_stop();
        }
        return body;
    }

    std::pair<bool, run::Block> ask(std::size_t model, const run::Widths& widths, bool ahead) {
        const std::lock_guard lock(receiving_);
        worker_.transport_->send(0, encoded(run::MessageKind::claim, model, widths.splits, widths.permutations,
                                            widths.problems, widths.counted, ahead));
        for (run::Backoff backoff; !stop_.stop_requested(); backoff.wait()) {
            if (const std::optional<std::string> body = receive()) {
                Decoder decode(*body);
                bool has_work = false;
                decode(has_work);
                return {has_work, run::decode_block(decode)};
            }
        }
        throw Stopped();
    }

    Worker& worker_;
    std::stop_source stop_;
    std::atomic<std::size_t> exhausted_ = SIZE_MAX;
    std::mutex receiving_;
    std::jthread listener_;
};

std::optional<std::string> Worker::receive() {
    const std::optional<Message> message = transport_->poll();
    if (message && run::kind_of(*message) != run::MessageKind::dismiss) {
        return message->bytes.substr(1);
    }
    if (message) {
        dismissed_ = true;
    }
    return std::nullopt;
}

bool Worker::await_start() {
    for (run::Backoff backoff; !dismissed_; backoff.wait()) {
        if (std::optional<std::string> body = receive()) {
            start_ = std::move(*body);
            return true;
        }
    }
    return false;
}

void Worker::assist(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options) {
    std::stop_source stop;
    const std::stop_callback forward_stop(options.stop, [&] { stop.request_stop(); });
    const bool has_stages = run::is_automatic(plan, options);
    const auto assist_stage = [&] {
        RemoteTracker tracker(*this, stop);
        run::Stage stage;
        run::Settings terms;
        Decoder decode(start_);
        decode(stage.repeats, stage.permutations, stage.is_whole, terms);
        const run::RunContext context =
            run::plan_run(data, models, stage.of(plan), has_stages ? stage.of(options) : options);
        const std::string differing = run::differences(run::terms_of(context.spec), terms);
        refuse_if(!differing.empty(),
                  "this rank differs from rank 0 in: {}. Every rank needs the same data and options; on mixed CPUs, "
                  "pin Options::cpu_level",
                  differing);
        const run::MemoryPlan memory = run::plan_memory(context, options.memory, false);
        transport_->send(0, encoded(run::MessageKind::ready));
        run::run_blocks(context, memory, tracker, stop.get_token());
    };
    do {
        with_threads(options.threads, assist_stage);
        if (has_stages) {
            transport_->send(0, encoded(run::MessageKind::ready));
        }
    } while (has_stages && await_start());
}

void Worker::leave(Ending ending) {
    transport_->send(0, encoded(run::MessageKind::leave, ending));
    for (run::Backoff backoff; !dismissed_; backoff.wait()) {
        static_cast<void>(receive());
    }
}

}  // namespace foldspan::cluster
