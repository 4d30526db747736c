#include "run/cluster/messages.hpp"

#include <algorithm>
#include <thread>

namespace foldspan::cluster {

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

run::Settings terms_of(const run::RunSpec& spec) {
    run::Settings terms = spec.settings;
    terms.push_back({"numerics version", std::to_string(run::numerics_version)});
    std::ranges::move(run::extent_of(spec), std::back_inserter(terms));
    return terms;
}

void Backoff::wait() {
    std::this_thread::sleep_for(pause_);
    pause_ = std::min(2 * pause_, std::chrono::microseconds(1000));
}

}  // namespace foldspan::cluster
