#pragma once

#include <foldspan/evaluate.hpp>

#include <atomic>
#include <chrono>

// One run on many processes. Rank 0 hands out the work and keeps the journal, and computes too; the others claim blocks
// from it as their threads free up. foldspan-mpi supplies a Transport over MPI.
namespace foldspan::cluster {

struct Message {
    std::size_t rank = 0;  ///< The sender.
    std::string bytes;
};

/// Carries messages between ranks, in order. Safe from many threads.
class FOLDSPAN_API Transport {
public:
    virtual ~Transport() = default;
    [[nodiscard]] virtual std::size_t ranks() const = 0;
    virtual void send(std::size_t rank, std::string_view bytes) = 0;
    /// A message from any rank, if one has come. It does not wait.
    [[nodiscard]] virtual std::optional<Message> poll() = 0;
};

/// How a rank's part ended.
enum class Ending : std::uint8_t { done, stopped, bad_input, failed };

/// Rank 0.
class FOLDSPAN_API Coordinator {
public:
    explicit Coordinator(Transport& transport) : transport_(&transport), gone_(transport.ranks()) {}

    /// As foldspan::evaluate(). It ends as soon as any rank does: with Stopped, Error or SystemError. Call it once.
    Result evaluate(const Dataset& data, const std::vector<Model>& models, const Plan& plan, Options options);

    /// Sends the other ranks home, however the run went, and waits for them. False if one is still busy after
    /// `patience`.
    [[nodiscard]] bool dismiss(std::chrono::milliseconds patience);

private:
    class Server;

    Transport* transport_;
    std::vector<bool> gone_;
};

/// Any other rank.
class FOLDSPAN_API Worker {
public:
    explicit Worker(Transport& transport) : transport_(&transport) {}

    /// Waits until rank 0 has accepted its input, so that a mistake is reported once. False if it never does.
    [[nodiscard]] bool await_start();
    /// Computes blocks until none is left. Throws Stopped if rank 0 ends the run, and Error if the inputs differ from
    /// those of rank 0.
    void assist(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options);
    /// Tells rank 0 how this rank ended, and waits to be dismissed. Call it last, whatever happened.
    void leave(Ending ending);

private:
    class RemoteTracker;

    /// The body of the next message, unless none has come or it is the dismissal.
    std::optional<std::string> receive();

    Transport* transport_;
    std::string start_;
    std::atomic<bool> dismissed_ = false;
};

}  // namespace foldspan::cluster
