#include "base/parallel.hpp"
#include "run/cluster/messages.hpp"
#include "run/stages.hpp"

#include <fmt/core.h>

#include <mutex>
#include <thread>

namespace foldspan::cluster {

/// Answers the workers from a thread of its own. Another gathers, so that no claim waits while predictions are written.
class Coordinator::Server {
public:
    Server(Coordinator& coordinator, run::WorkTracker& tracker, std::stop_source failure)
        : coordinator_(coordinator),
          tracker_(tracker),
          failure_(std::move(failure)),
          listener_([this](const std::stop_token& leaving) { repeat(&Server::answer, leaving); }),
          gatherer_([this](const std::stop_token& leaving) { repeat(&Server::gather, leaving); }) {}

    /// Each worker says that it is ready, and in a run of stages says so again once it has left one.
    [[nodiscard]] bool all_ready(std::size_t times) const {
        return ready_ >= times * (coordinator_.transport_->ranks() - 1);
    }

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
            for (run::Backoff backoff; !leaving.stop_requested();) {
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

    bool gather() {
        const bool has_news = delivered_.exchange(false);
        if (has_news) {
            tracker_.gather();
        }
        return has_news;
    }

    bool answer() {
        const std::optional<Message> message = coordinator_.transport_->poll();
        if (!message) {
            return false;
        }
        Decoder decode(std::string_view(message->bytes).substr(1));
        const run::MessageKind kind = run::kind_of(*message);
        if (kind == run::MessageKind::ready) {
            ++ready_;
        } else if (kind == run::MessageKind::claim) {
            std::size_t model = 0;
            run::Widths widths;
            bool ahead = false;
            decode(model, widths.splits, widths.permutations, widths.problems, widths.counted, ahead);
            const run::Block block =
                widths.splits > 0 ? tracker_.claim(model, widths, ahead).value_or(run::Block{}) : run::Block{};
            coordinator_.transport_->send(
                message->rank, encoded(run::MessageKind::answer, tracker_.has_work(model)) + run::encode_block(block));
        } else if (kind == run::MessageKind::deliver) {
            tracker_.deliver(run::decode_block(decode));
            delivered_ = true;
        } else {
            Ending ending{};
            decode(ending);
            coordinator_.gone_[message->rank] = true;
            throw_unless_done(ending, message->rank);
        }
        return true;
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
    std::stop_source stop;
    const std::stop_callback forward_stop(options.stop, [&] { stop.request_stop(); });
    options.stop = stop.get_token();
    const auto wait_until = [&](const auto& condition) {
        for (run::Backoff backoff; !condition(); backoff.wait()) {
            Context{.stop = options.stop}.throw_if_stopped();
        }
    };
    const auto run_fixed = [&](const run::Stage& stage, const Plan& fixed, const Options& own, std::string* scratch) {
        const auto serve = [&](const run::RunSpec& spec, run::WorkTracker& tracker, const auto& compute) {
            const std::string start = encoded(run::MessageKind::start, stage.repeats, stage.permutations,
                                              stage.is_whole, run::terms_of(spec));
            for (std::size_t rank = 1; rank < transport_->ranks(); ++rank) {
                transport_->send(rank, start);
            }
            Server server(*this, tracker, stop);
            try {
                wait_until([&] { return server.all_ready(1); });
                compute();
                wait_until([&] { return tracker.is_complete() && (scratch == nullptr || server.all_ready(2)); });
            } catch (const Stopped&) {
                server.finish();
                throw;
            }
            server.finish();
        };
        // A rank's threads claim one at a time, and each claim takes about a millisecond.
        const run::TrackerOptions pace{.workers = current_threads() * transport_->ranks(),
                                       .block_seconds = std::max(0.1, 0.01 * static_cast<double>(current_threads()))};
        return run::execute(data, models, fixed, own, pace, scratch, serve);
    };
    Result result;
    with_threads(options.threads, [&] { result = run::run_stages(data, plan, options, run_fixed); });
    result.run.ranks = transport_->ranks();
    return result;
}

bool Coordinator::dismiss(std::chrono::milliseconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    gone_[0] = true;
    for (std::size_t rank = 1; rank < transport_->ranks(); ++rank) {
        transport_->send(rank, encoded(run::MessageKind::dismiss));
    }
    for (run::Backoff backoff; contains(gone_, false);) {
        if (const std::optional<Message> message = transport_->poll()) {
            gone_[message->rank] = gone_[message->rank] || run::kind_of(*message) == run::MessageKind::leave;
        } else if (std::chrono::steady_clock::now() > deadline) {
            return false;
        } else {
            backoff.wait();
        }
    }
    return true;
}

}  // namespace foldspan::cluster
