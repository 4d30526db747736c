#include "run/cluster/messages.hpp"

#include <thread>

namespace foldspan::run {

MessageKind kind_of(const cluster::Message& message) { return static_cast<MessageKind>(message.bytes.at(0)); }

std::string encode_block(const Block& block) {
    const std::vector<std::string> entries = mapped(block.entries, encode_entry);
    return encoded(block.model, block.kind, block.seconds, entries);
}

Block decode_block(Decoder& decode) {
    Block block;
    std::vector<std::string> entries;
    decode(block.model, block.kind, block.seconds, entries);
    block.entries = mapped(entries, [](const std::string& entry) { return decode_entry(entry); });
    return block;
}

Settings terms_of(const RunSpec& spec) {
    Settings terms = spec.settings;
    terms.push_back({"numerics version", std::to_string(numerics_version)});
    terms.push_back({"whole problems", std::to_string(spec.parts.size())});
    std::ranges::move(extent_of(spec), std::back_inserter(terms));
    return terms;
}

void Backoff::wait() {
    std::this_thread::sleep_for(pause_);
    pause_ = std::min(2 * pause_, std::chrono::microseconds(1000));
}

}  // namespace foldspan::run
