#pragma once

#include "base/archive.hpp"
#include "run/execution.hpp"

#include <foldspan/cluster.hpp>

#include <chrono>
#include <thread>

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

inline MessageKind kind_of(const cluster::Message& message) { return static_cast<MessageKind>(message.bytes.at(0)); }

inline std::string encode_block(const Block& block) {
    const std::vector<std::string> entries = mapped(block.entries, encode_entry);
    return encoded(block.model, block.kind, block.seconds, entries);
}

inline Block decode_block(Decoder& decode) {
    Block block;
    std::vector<std::string> entries;
    decode(block.model, block.kind, block.seconds, entries);
    block.entries = mapped(entries, [](const std::string& entry) { return decode_entry(entry); });
    return block;
}

/// All that the ranks must agree on.
inline Settings terms_of(const RunSpec& spec) {
    Settings terms = spec.settings;
    terms.push_back({"numerics version", std::to_string(numerics_version)});
    terms.push_back({"whole problems", std::to_string(spec.parts.size())});
    append(terms, extent_of(spec));
    return terms;
}

/// Waits without spinning, since the cores are for fitting: briefly at first, then a little longer.
class Backoff {
public:
    void wait() {
        std::this_thread::sleep_for(pause_);
        pause_ = std::min(2 * pause_, std::chrono::microseconds(1000));
    }

private:
    std::chrono::microseconds pause_{20};
};

}  // namespace foldspan::run
