#pragma once

#include "io/json/fields.hpp"
#include "models/core/fitted.hpp"
#include "study/fitted/state.hpp"

// The keys of a model file, stated as those of a result are.
namespace foldspan::io::json {

inline constexpr std::uint64_t model_format_version = 2;

/// A Guard, with operators in place of its two models.
struct SavedGuard {
    models::Guard guard{};
    models::Operator distances{};
    std::optional<models::Operator> shifts{};
};

/// A FittedState, with operators in place of its predictor and its guard.
struct SavedModel {
    std::string version{};
    FittedState state{};
    models::Operator predictor{};
    std::optional<SavedGuard> guard{};
};

void describe(auto& io, Is<models::Operator> auto& saved) {
    io.field("operator", saved.name);
    io.field("version", saved.version);
    io.extra("arrays", saved.arrays);
    io.extra("children", saved.children);
}

void describe(auto& io, Is<SavedGuard> auto& saved) {
    auto& guard = saved.guard;
    io.field("q_limit", guard.limits[0]);
    io.field("t2_limit", guard.limits[1]);
    io.nonzero("shift_limit", guard.limits[2]);
    io.field("false_alarm_rate", guard.false_alarm_rate);
    io.extra("never_flat", guard.never_flat);
    io.extra("constant_columns", guard.constant_columns);
    io.extra("constants", guard.constants);
    io.field("distances", saved.distances);
    io.extra("shifts", saved.shifts);
}

void describe(auto& io, Is<Choice> auto& choice) {
    io.field("parameter", choice.parameter);
    io.field("value", choice.value);
    io.field("on_edge", choice.on_edge);
}

void describe(auto& io, Is<Validation> auto& validation) {
    io.field("metric", validation.metric);
    io.field("score", validation.score);
    io.extra("corrected", validation.corrected);
    io.field("level", validation.level);
    io.field("models", validation.models);
    io.field("plan", validation.plan);
}

void describe(auto& io, Is<FileLayout> auto& layout) {
    io.field("columns", layout.columns);
    io.field("features", layout.features);
    io.field("header", layout.header);
    io.extra("missing", layout.missing);
    io.extra("not_missing", layout.not_missing);
}

/// All but `foldspan_model` and `checksum`.
void describe(auto& io, Is<SavedModel> auto& saved) {
    auto& state = saved.state;
    auto& summary = state.summary;
    io.field("version", saved.version);
    io.field("name", summary.name);
    io.field("identity", summary.identity);
    io.field("choices", summary.choices);
    io.field("seed", summary.seed);
    io.extra("validation", summary.validation);
    io.field("method", summary.method);
    io.extra("level", summary.level);
    io.field("warnings", summary.warnings);
    io.field("data", summary.data);
    io.extra("file", state.layout);
    io.field("output", state.output);
    io.field("cpu_level", state.cpu);
    io.field("thread_safe", state.thread_safe);
    io.field("accepts_gaps", state.accepts_gaps);
    io.field("trained_on_gaps", state.trained_on_gaps);
    io.extra("interpolates", state.interpolates);
    io.extra("text_labels", state.text_labels);
    io.field("means", state.means);
    io.field("predictor", saved.predictor);
    io.extra("guard", saved.guard);
}

}  // namespace foldspan::io::json
