#pragma once

#include "run/context.hpp"
#include "run/journal/checkpoint.hpp"

namespace foldspan::run {

/// Where the checkpoint was written under other metrics, copies the entries that serve this run too to this run's keys.
/// A caller's new metrics are scored from stored predictions. What cannot be carried over stays missing.
void carry_over(const RunContext& context, Checkpoint& checkpoint, Shard shard, bool all_predictions,
                const std::stop_token& stop);

}  // namespace foldspan::run
