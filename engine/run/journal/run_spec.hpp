#pragma once

#include "base/archive.hpp"
#include "base/checksum.hpp"
#include "base/text.hpp"
#include "data/checks.hpp"
#include "metrics/model_outcomes.hpp"

namespace foldspan::run {

struct Setting {
    std::string name;
    std::string value;

    bool operator==(const Setting&) const = default;
};

/// Only those that differ from their default, so that a new setting leaves older checkpoints valid.
using Settings = std::vector<Setting>;

/// The value of a setting that stands for these bytes.
inline std::string hash_text(std::string_view bytes) { return fmt::format("{:016x}", hash_bytes(bytes)); }

/// Leaves out the settings that have their default, which is empty for any that format 1 lacked.
Settings without_defaults(Settings settings);

inline constexpr const char* main_metric_setting = "metric";
inline constexpr const char* custom_metrics_setting = "custom metrics";

/// Runs that differ only in their metrics may share a checkpoint; see run/stored_work.cpp.
Settings without_metrics(Settings settings);

/// Its default, if `settings` lack it.
std::string value_of(const Settings& settings, const std::string& name);

/// "seed (1, not 0); ..." for the settings that differ; empty if none does.
std::string differences(const Settings& these, const Settings& those);

/// The settings as the keys of entries hash them. For those that format 1 could hold, these are the bytes that it
/// hashed, so its entries keep their keys and their shards.
std::string key_bytes(const Settings& settings);

/// What a run computes: with the outcomes, enough to make its Result.
struct RunSpec {
    /// All that an outcome depends on, but for its model. Runs may share outcomes only if these are equal.
    Settings settings{};
    metrics::StudyInfo study;
    std::vector<metrics::ModelDescription> models;
    /// For each model, what else its outcomes depend on; see run/model_settings.hpp.
    std::vector<Settings> model_settings{};
    std::size_t permutations = 0;
    bool explain = false;
    bool learning_curve = false;
    data::CheckSet mended{};  ///< The checks that changed the data or a model. A journal does not store this.

    /// For several targets or a scan, without its models. The rest of the spec then describes the data as a whole.
    Problems problems{};
    std::vector<ColumnSet> scan{};
    /// The run of each problem, where all outcomes are kept. Otherwise each problem is one task, and leaves one line.
    std::vector<RunSpec> parts{};
    std::vector<Index> places{};  ///< For a part that lacks some rows: where its own lie in the whole.
};

/// What may change between two runs that share outcomes: the models, the number of splits, the statistics.
Settings extent_of(const RunSpec& spec);

/// Whether the stored parts of a run agree with each other.
bool is_consistent(const RunSpec& spec);
/// Whether a stored outcome suits its run.
bool is_consistent(const metrics::SplitOutcome& outcome, const RunSpec& spec, std::size_t model);

}  // namespace foldspan::run

namespace foldspan {

void fields(auto& archive, run::Setting& setting) { archive(setting.name, setting.value); }

void fields(auto& archive, Subgroups& subgroups) { archive(subgroups.column, subgroups.names, subgroups.of_rows); }
void fields(auto& archive, ColumnSet& set) { archive(set.name, set.columns); }

void fields(auto& archive, metrics::ModelDescription& model) {
    archive(model.name, model.identity, model.output, model.quantile_level);
}

}  // namespace foldspan
