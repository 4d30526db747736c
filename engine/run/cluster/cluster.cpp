#include "base/parallel.hpp"
#include "run/execution.hpp"
#include "run/graph.hpp"

#include <foldspan/cluster.hpp>

#include <fmt/core.h>

#include <mutex>
#include <thread>

namespace foldspan::cluster {

namespace {

using namespace std::chrono_literals;

enum class Kind : std::uint8_t {
    start,    ///< To a worker: the settings that it must share.
    answer,   ///< To a worker: whether a model has work left, and a block, which may be empty.
    dismiss,  ///< To a worker, exactly once and last.
    ready,    ///< To rank 0, as are the rest.
    claim,    ///< A model, a width and whether it is ahead; a width of 0 only asks whether there is work.
    deliver,
    leave,  ///< Exactly once and last.
};

Kind kind_of(const Message& message) { return static_cast<Kind>(message.bytes.at(0)); }

std::string encode_block(const run::Block& block) {
    std::vector<std::string> entries(block.entries.size());
    std::ranges::transform(block.entries, entries.begin(), run::encode_entry);
    return encoded(block.model, block.kind, block.seconds, entries);
}

run::Block decode_block(Decoder& decode) {
    run::Block block;
    std::vector<std::string> entries;
    decode(block.model, block.kind, block.seconds, entries);
    for (const std::string& entry : entries) {
        block.entries.push_back(run::decode_entry(entry));
    }
    return block;
}

/// Waits without spinning, since the cores are for fitting: briefly at first, then a little longer.
class Backoff {
public:
    void wait() {
        std::this_thread::sleep_for(pause_);
        pause_ = std::min(2 * pause_, 1000us);
    }

private:
    std::chrono::microseconds pause_ = 20us;
};

/// All that the ranks must agree on.
run::Settings terms_of(const run::RunSpec& spec) {
    run::Settings terms = spec.settings;
    terms.push_back({"numerics version", std::to_string(run::numerics_version)});
    std::ranges::move(run::extent_of(spec), std::back_inserter(terms));
    return terms;
}

}  // namespace

/// Answers the workers from a thread of its own. Another gathers, so that no claim waits while predictions are written.
class Coordinator::Server {
public:
    Server(Coordinator& coordinator, run::WorkTracker& tracker, std::stop_source failure)
        : coordinator_(coordinator),
          tracker_(tracker),
          failure_(std::move(failure)),
          listener_([this](const std::stop_token& leaving) { repeat(&Server::answer, leaving); }),
          gatherer_([this](const std::stop_token& leaving) { repeat(&Server::gather, leaving); }) {}

    [[nodiscard]] bool all_ready() const { return ready_ + 1 == coordinator_.transport_->ranks(); }

    /// Stops serving, and throws what went wrong, if anything did.
    void finish() {
        listener_ = {};
        gatherer_ = {};
        if (error_) {
            std::rethrow_exception(error_);
        }
    }

private:
    /// `step` returns whether it found something to do.
    void repeat(bool (Server::*step)(), const std::stop_token& leaving) {
        try {
            for (Backoff backoff; !leaving.stop_requested();) {
                if ((this->*step)()) {
                    backoff = {};
                } else {
                    backoff.wait();
                }
            }
        } catch (...) {
            std::call_once(failed_, [this] { error_ = std::current_exception(); });
            failure_.request_stop();
        }
    }

    bool answer() {
        const std::optional<Message> message = coordinator_.transport_->poll();
        if (message) {
            handle(*message);
        }
        return message.has_value();
    }

    bool gather() {
        const bool has_news = delivered_.exchange(false);
        if (has_news) {
            tracker_.gather();
        }
        return has_news;
    }

    void handle(const Message& message) {
        Decoder decode(std::string_view(message.bytes).substr(1));
        const Kind kind = kind_of(message);
        if (kind == Kind::ready) {
            ++ready_;
        } else if (kind == Kind::claim) {
            std::size_t model = 0;
            std::size_t width = 0;
            bool ahead = false;
            decode(model, width, ahead);
            const run::Block block =
                width > 0 ? tracker_.claim(model, width, ahead).value_or(run::Block{}) : run::Block{};
            coordinator_.transport_->send(message.rank,
                                          encoded(Kind::answer, tracker_.has_work(model)) + encode_block(block));
        } else if (kind == Kind::deliver) {
            tracker_.deliver(decode_block(decode));
            delivered_ = true;
        } else {
            Ending ending{};
            decode(ending);
            coordinator_.gone_[message.rank] = true;
            throw_unless_done(ending, message.rank);
        }
    }

    static void throw_unless_done(Ending ending, std::size_t rank) {
        const std::string message = fmt::format("the job ends because rank {} failed; see its message", rank);
        switch (ending) {
            case Ending::done:
                return;
            case Ending::stopped:
                throw Stopped();
            case Ending::bad_input:
                throw Error(message);
            case Ending::failed:
                throw SystemError(message);
        }
    }

    Coordinator& coordinator_;
    run::WorkTracker& tracker_;
    std::stop_source failure_;
    std::atomic<std::size_t> ready_ = 0;
    std::atomic<bool> delivered_ = false;
    std::once_flag failed_;
    std::exception_ptr error_;
    std::jthread listener_;
    std::jthread gatherer_;
};

Result Coordinator::evaluate(const Dataset& data, const std::vector<Model>& models, const Plan& plan, Options options) {
    const Stopwatch stopwatch;
    std::stop_source stop;
    const std::stop_callback forward_stop(options.stop, [&] { stop.request_stop(); });
    options.stop = stop.get_token();
    const auto wait_until = [&](const auto& condition) {
        for (Backoff backoff; !condition(); backoff.wait()) {
            if (stop.stop_requested()) {
                throw Stopped();
            }
        }
    };
    Result result;
    with_threads(options.threads, [&] {
        run::RunContext context = run::plan_run(data, models, plan, options);
        const std::string start = encoded(Kind::start, terms_of(context.spec));
        // A rank's threads claim one at a time, and each claim takes about a millisecond.
        const double block_seconds = std::max(0.1, 0.01 * static_cast<double>(current_threads()));
        run::Execution execution(std::move(context), options,
                                 {.workers = current_threads() * transport_->ranks(), .block_seconds = block_seconds});
        for (std::size_t rank = 1; rank < transport_->ranks(); ++rank) {
            transport_->send(rank, start);
        }
        Server server(*this, execution.tracker(), stop);
        try {
            wait_until([&] { return server.all_ready(); });
            execution.compute();
            wait_until([&] { return execution.tracker().is_complete(); });
        } catch (const Stopped&) {
            server.finish();
            throw;
        }
        server.finish();
        result = execution.result(stopwatch);
    });
    result.run.ranks = transport_->ranks();
    return result;
}

bool Coordinator::dismiss(std::chrono::milliseconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    gone_[0] = true;
    for (std::size_t rank = 1; rank < transport_->ranks(); ++rank) {
        transport_->send(rank, encoded(Kind::dismiss));
    }
    for (Backoff backoff; std::ranges::find(gone_, false) != gone_.end();) {
        if (const std::optional<Message> message = transport_->poll()) {
            gone_[message->rank] = gone_[message->rank] || kind_of(*message) == Kind::leave;
        } else if (std::chrono::steady_clock::now() > deadline) {
            return false;
        } else {
            backoff.wait();
        }
    }
    return true;
}

/// Rank 0's tracker, as another rank sees it. It also listens for the dismissal while the fits run.
class Worker::RemoteTracker final : public run::WorkSource {
public:
    RemoteTracker(Worker& worker, std::stop_source stop)
        : worker_(worker), stop_(std::move(stop)), listener_([this](const std::stop_token& leaving) {
              while (!leaving.stop_requested()) {
                  std::this_thread::sleep_for(10ms);
                  const std::lock_guard lock(receiving_);
                  static_cast<void>(receive());
              }
          }) {}

    /// Work that has run out stays so, and the answer to a claim tells that too.
    bool has_work(std::size_t model) override { return exhausted_ != model && ask(model, 0, false).first; }

    std::optional<run::Block> claim(std::size_t model, std::size_t width, bool ahead) override {
        auto [has_more, block] = ask(model, width, ahead);
        if (!has_more) {
            exhausted_ = model;
        }
        return block.entries.empty() ? std::nullopt : std::optional(std::move(block));
    }

    void deliver(run::Block block) override {
        worker_.transport_->send(0, encoded(Kind::deliver) + encode_block(block));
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

    std::pair<bool, run::Block> ask(std::size_t model, std::size_t width, bool ahead) {
        const std::lock_guard lock(receiving_);
        worker_.transport_->send(0, encoded(Kind::claim, model, width, ahead));
        for (Backoff backoff; !stop_.stop_requested(); backoff.wait()) {
            if (const std::optional<std::string> body = receive()) {
                Decoder decode(*body);
                bool has_work = false;
                decode(has_work);
                return {has_work, decode_block(decode)};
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
    if (message && kind_of(*message) != Kind::dismiss) {
        return message->bytes.substr(1);
    }
    if (message) {
        dismissed_ = true;
    }
    return std::nullopt;
}

bool Worker::await_start() {
    for (Backoff backoff; !dismissed_; backoff.wait()) {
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
    RemoteTracker tracker(*this, stop);
    with_threads(options.threads, [&] {
        const run::RunContext context = run::plan_run(data, models, plan, options);
        run::Settings terms;
        Decoder decode(start_);
        decode(terms);
        if (const std::string differing = run::differences(terms_of(context.spec), terms); !differing.empty()) {
            throw Error(
                fmt::format("this rank differs from rank 0 in: {}. Every rank needs the same data and options; on "
                            "mixed CPUs, pin Options::cpu_level",
                            differing));
        }
        const run::MemoryPlan memory = run::plan_memory(context, options.memory, false);
        transport_->send(0, encoded(Kind::ready));
        run::run_blocks(context, memory, tracker, stop.get_token());
    });
}

void Worker::leave(Ending ending) {
    transport_->send(0, encoded(Kind::leave, ending));
    for (Backoff backoff; !dismissed_; backoff.wait()) {
        static_cast<void>(receive());
    }
}

}  // namespace foldspan::cluster
