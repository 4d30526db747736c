#pragma once

#include "base/archive.hpp"
#include "run/execution.hpp"
#include "run/task_kind.hpp"

#include <foldspan/cluster.hpp>

#include <chrono>

// What rank 0 and the workers say to each other.
namespace foldspan::run {

enum class MessageKind : std::uint8_t {
    start,    ///< To a worker: the settings that it must share.
    answer,   ///< To a worker: whether a model has work left, and a block, which may be empty.
    dismiss,  ///< To a worker, exactly once and last.
    ready,    ///< To rank 0, as are the rest.
    claim,    ///< A model, its widths and whether it is ahead; a width of 0 only asks whether there is work.
    deliver,
    leave,  ///< Exactly once and last.
};

MessageKind kind_of(const cluster::Message& message);

std::string encode_block(const Block& block);
Block decode_block(Decoder& decode);

/// All that the ranks must agree on.
Settings terms_of(const RunSpec& spec);

/// Waits without spinning, since the cores are for fitting: briefly at first, then a little longer.
class Backoff {
public:
    void wait();

private:
    std::chrono::microseconds pause_{20};
};

}  // namespace foldspan::run
