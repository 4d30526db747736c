#pragma once

#include <foldspan/evaluate.hpp>

#include <string>

// A run with an `automatic` length is a series of ever longer fixed runs, each of which reuses the work of the last.
// Its result is that of the final one, so it does not depend on threads or on kills.

namespace foldspan::run {

/// One fixed run of such a series.
struct Stage {
    std::size_t repeats = 0;  ///< Or replicates; only for a plan whose own are automatic.
    std::size_t permutations = 0;
    bool is_whole = true;  ///< Otherwise it leaves out explanations and learning curves.

    [[nodiscard]] Plan of(Plan plan) const;
    [[nodiscard]] Options of(Options options) const;
};

bool is_automatic(const Plan& plan, const Options& options);

/// The run at the default lengths, for what must be known before it begins.
Stage usual_stage(const Plan& plan, const Options& options);

/// Makes a fixed run. Without a checkpoint, `scratch` carries the finished work to the next one.
using FixedRun = std::function<Result(const Stage&, const Plan&, const Options&, std::string* scratch)>;

/// Calls `run` until its result is steady, which is once if nothing is automatic.
Result run_stages(const Dataset& data, const Plan& plan, const Options& options, const FixedRun& run);

/// Throws Error if a length is automatic. `cause` is what asked for shards.
void refuse_automatic_shard(const Plan& plan, const Options& options, std::string_view cause = "Request::shard");

}  // namespace foldspan::run
