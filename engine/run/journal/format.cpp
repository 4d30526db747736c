#include "run/journal/format.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace foldspan {

void fields(auto& archive, run::EqualRepeats& stretch) { archive(stretch.repeats, stretch.folds); }
void fields(auto& archive, Metric& metric) { archive(metric.name, metric.better); }

void fields(auto& archive, metrics::ModelDescription& model) {
    archive(model.name, model.identity, model.output, model.quantile_level);
}

void fields(auto& archive, DataSummary& data) {
    archive(data.name, data.target, data.unit, data.group, data.rows, data.features, data.groups, data.task);
    archive(data.classes, data.class_rows, data.positive, data.checksum, data.notices);
}

void fields(auto& archive, PlanSummary& plan) {
    archive(plan.kind, plan.splits, plan.repeats, plan.folds, plan.stratified, plan.test_share, plan.gap);
    archive(plan.test_rows, plan.bootstrap);
}

void fields(auto& archive, Statistics& statistics) {
    archive(statistics.seed, statistics.level, statistics.interval, statistics.compare, statistics.metric);
    archive(statistics.resamples, statistics.equivalence);
}

void fields(auto& archive, run::JournalHeader& header) {
    run::RunSpec& spec = header.spec;
    metrics::StudyInfo& study = spec.study;
    archive(header.numerics, header.started, header.shard.index, header.shard.count, header.observations_hash);
    archive(spec.settings);
    archive(study.data, study.plan.summary, study.plan.partitions, study.statistics, study.custom_metrics);
    archive(study.cpu, study.warnings, spec.models, spec.permutations, header.repeats);
}

void fields(auto& archive, Observations& observations) {
    archive(observations.targets, observations.classes, observations.positive, observations.units);
    archive(observations.groups, observations.times, observations.row_numbers);
}

}  // namespace foldspan

namespace foldspan::run {

namespace {

bool are_class_indices(const std::vector<double>& values, std::size_t classes) {
    return classes == 0 || std::ranges::all_of(values, [&](double value) {
               return value >= 0 && value < static_cast<double>(classes) && value == std::floor(value);
           });
}

bool are_below(const std::vector<Index>& indices, std::size_t bound) {
    return std::ranges::all_of(indices, [&](Index index) { return index < bound; });
}

}  // namespace

std::string differences(const std::vector<Setting>& these, const std::vector<Setting>& those) {
    const auto shown = [](const std::string& value) { return value.empty() ? "none" : printable(value); };
    std::string text;
    for (const Setting& setting : these) {
        const auto other = std::ranges::find(those, setting.name, &Setting::name);
        const std::string other_value = other == those.end() ? "" : other->value;
        if (setting.value != other_value) {
            text += fmt::format("{}{} ({}, not {})", text.empty() ? "" : "; ", printable(setting.name),
                                shown(setting.value), shown(other_value));
        }
    }
    return text.empty() && these != those ? "the list of settings" : text;
}

std::vector<Setting> extent_of(const RunSpec& spec) {
    std::string names;
    std::string identities;
    for (const metrics::ModelDescription& model : spec.models) {
        names += (names.empty() ? "" : " and ") + model.name;
        identities += encoded(model);
    }
    const Statistics& statistics = spec.study.statistics;
    return {{"models", names},
            {"model settings", fmt::format("{:016x}", hash_bytes(identities))},
            {"splits", fmt::format("{}", spec.study.plan.summary.splits)},
            {"permutations", fmt::format("{}", spec.permutations)},
            {"level", fmt::format("{}", statistics.level)},
            {"interval", statistics.interval},
            {"comparison", statistics.compare},
            {"resamples", fmt::format("{}", statistics.resamples)},
            {"equivalence", fmt::format("{}", statistics.equivalence)}};
}

std::vector<EqualRepeats> stretches_of(const std::vector<std::size_t>& repeat_starts) {
    std::vector<EqualRepeats> stretches;
    for (std::size_t repeat = 1; repeat < repeat_starts.size(); ++repeat) {
        const std::size_t folds = repeat_starts[repeat] - repeat_starts[repeat - 1];
        if (stretches.empty() || stretches.back().folds != folds) {
            stretches.push_back({0, folds});
        }
        ++stretches.back().repeats;
    }
    return stretches;
}

std::vector<std::size_t> repeat_starts_of(const std::vector<EqualRepeats>& stretches, std::size_t splits) {
    std::vector<std::size_t> starts{0};
    for (const auto [repeats, folds] : stretches) {
        if (folds == 0 || repeats > (splits - starts.back()) / folds) {
            throw Malformed();
        }
        for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
            starts.push_back(starts.back() + folds);
        }
    }
    if (starts.back() != splits) {
        throw Malformed();
    }
    return starts;
}

std::string encode_header(const JournalHeader& header) { return encoded(journal_format, header); }

std::string encode_observations(const Observations& observations) { return encoded(observations); }

JournalHeader decode_header(std::string_view bytes) {
    Decoder decode(bytes);
    std::uint32_t format = 0;
    decode(format);
    if (format != journal_format) {
        throw Error(fmt::format("it has journal format {}, and this foldspan reads format {}. Use a newer foldspan",
                                format, journal_format));
    }
    JournalHeader header;
    decode(header);
    if (header.shard.index >= header.shard.count || header.shard.count > most_shards) {
        throw Malformed();
    }
    return header;
}

Observations decode_observations(std::string_view bytes) {
    Observations observations;
    Decoder decode(bytes);
    decode(observations);
    return observations;
}

bool is_consistent(const RunSpec& spec) {
    const metrics::StudyInfo& study = spec.study;
    const Observations& seen = study.observations;
    const std::size_t rows = seen.targets.size();
    const bool observations_fit = seen.units.size() == rows && seen.row_numbers.size() == rows &&
                                  (seen.times.empty() || seen.times.size() == rows) &&
                                  are_below(seen.units, seen.unit_count()) &&
                                  are_class_indices(seen.targets, seen.classes.size()) &&
                                  seen.positive < std::max<std::size_t>(seen.classes.size(), 1);
    const bool data_fit = study.data.rows <= rows && study.data.classes == seen.classes &&
                          study.data.task == seen.labels().task() &&
                          study.data.class_rows.size() == seen.classes.size();
    const bool plan_fits = study.plan.summary.kind <= PlanKind::custom && study.plan.summary.splits > 0;
    const bool models_fit = std::ranges::all_of(spec.models, [&](const metrics::ModelDescription& model) {
        return model.output <= Output::probabilities && (model.output >= Output::scores) == !seen.classes.empty();
    });
    return observations_fit && data_fit && plan_fits && models_fit && !spec.models.empty() &&
           study.cpu <= CpuLevel::avx512;
}

bool is_consistent(const Entry& entry, const metrics::StudyInfo& study, Output output) {
    const std::size_t classes = study.observations.classes.size();
    const metrics::HeldOut& held_out = entry.outcome.held_out;
    const bool cells_fit = std::ranges::all_of(entry.outcome.confusion, [&](const metrics::ConfusionCell& cell) {
        return cell.truth < classes && cell.predicted < classes;
    });
    return cells_fit && held_out.predicted.size() == held_out.rows.size() &&
           held_out.outputs.size() == held_out.rows.size() * output_width(output, classes) &&
           are_below(held_out.rows, study.observations.targets.size()) &&
           are_class_indices(held_out.predicted, classes);
}

}  // namespace foldspan::run
