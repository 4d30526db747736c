#include "io/saved/model_file.hpp"

#include "base/checksum.hpp"
#include "base/file.hpp"
#include "io/formats/bytes.hpp"
#include "io/json/reader.hpp"
#include "io/json/writer.hpp"
#include "metrics/outputs.hpp"
#include "models/core/fitted.hpp"
#include "spec/built_in.hpp"

#include <foldspan/version.hpp>

#include <sstream>
#include <utility>

// The keys of a model file, stated as those of a result are.
namespace foldspan::io::json {

constexpr std::uint64_t model_format_version = 2;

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
    io.field("operator", saved.name, "version", saved.version);
    io.extra("arrays", saved.arrays, "children", saved.children);
}

void describe(auto& io, Is<SavedGuard> auto& saved) {
    auto& guard = saved.guard;
    io.field("q_limit", guard.limits[0], "t2_limit", guard.limits[1]);
    io.nonzero("shift_limit", guard.limits[2]);
    io.field("false_alarm_rate", guard.false_alarm_rate);
    io.extra("never_flat", guard.never_flat, "constant_columns", guard.constant_columns, "constants", guard.constants);
    io.field("distances", saved.distances);
    io.extra("shifts", saved.shifts);
}

void describe(auto& io, Is<Choice> auto& choice) {
    io.field("parameter", choice.parameter, "value", choice.value, "on_edge", choice.on_edge);
}

void describe(auto& io, Is<Validation> auto& validation) {
    io.field("metric", validation.metric, "score", validation.score);
    io.extra("corrected", validation.corrected);
    io.field("level", validation.level, "models", validation.models, "plan", validation.plan);
}

void describe(auto& io, Is<FileLayout> auto& layout) {
    io.field("columns", layout.columns, "features", layout.features, "header", layout.header);
    io.extra("missing", layout.missing, "not_missing", layout.not_missing);
}

/// All but `foldspan_model` and `checksum`.
void describe(auto& io, Is<SavedModel> auto& saved) {
    auto& state = saved.state;
    auto& summary = state.summary;
    io.field("version", saved.version, "name", summary.name, "identity", summary.identity);
    io.field("choices", summary.choices, "seed", summary.seed);
    io.extra("validation", summary.validation);
    io.field("method", summary.method);
    io.extra("level", summary.level);
    io.field("warnings", summary.warnings, "data", summary.data);
    io.extra("file", state.layout);
    io.field("output", state.output, "cpu_level", state.cpu, "thread_safe", state.thread_safe);
    io.field("accepts_gaps", state.accepts_gaps, "trained_on_gaps", state.trained_on_gaps);
    io.extra("interpolates", state.interpolates, "text_labels", state.text_labels);
    io.field("means", state.means, "predictor", saved.predictor);
    io.extra("guard", saved.guard);
}

}  // namespace foldspan::io::json

namespace foldspan::io {
namespace {

using json::Node;

constexpr std::string_view format_key = "foldspan_model";
constexpr std::string_view checksum_key = "checksum";
constexpr std::string_view targets_key = "targets";

/// Covers the content and not its spelling, so that a file may be reformatted, and its keys sorted.
void add_node(Checksum& checksum, const Node& node, std::string_view skipped_key = {}) {
    std::vector<const Node*> children = mapped(node.children, [](const Node& child) { return &child; });
    std::erase_if(children, [&](const Node* child) { return !skipped_key.empty() && child->key == skipped_key; });
    std::ranges::stable_sort(children, {}, &Node::key);
    checksum.add(node.key);
    checksum.add(node.text);
    checksum.add(std::array{static_cast<double>(node.kind), node.boolean ? 1 : node.number,
                            static_cast<double>(children.size())});
    checksum.add(node.numbers);
    for (const Node* child : children) {
        add_node(checksum, *child);
    }
}

std::string checksum_of(const Node& root) {
    Checksum checksum;
    add_node(checksum, root, checksum_key);
    return checksum.text();
}

bool all_finite(std::span<const double> values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

/// The name of the first array with a number that JSON cannot hold; empty if there is none.
std::string find_not_finite(const models::Operator& saved) {
    for (const auto& [key, values] : saved.arrays) {
        if (!all_finite(values)) {
            return fmt::format("{} of the operator {}", in_quotes(key), in_quotes(saved.name));
        }
    }
    for (const models::Operator& child : saved.children) {
        if (std::string found = find_not_finite(child); !found.empty()) {
            return found;
        }
    }
    return {};
}

std::string find_not_finite(const json::SavedModel& saved) {
    std::string found = all_finite(saved.state.means) ? find_not_finite(saved.predictor) : "'means'";
    if (const auto& guard = saved.guard; guard && found.empty()) {
        found = find_not_finite(guard->distances) + (guard->shifts ? find_not_finite(*guard->shifts) : "");
    }
    return found;
}

void require(bool holds, std::string_view what) {
    if (!holds) {
        json::damaged("model", what);
    }
}

void check_shapes(const json::SavedModel& saved) {
    const FittedState& state = saved.state;
    const DataSummary& data = state.summary.data;
    require(data.features > 0 && state.means.size() == data.features, "means does not suit data.features");
    placing_errors("damaged model file: data.columns", [&] { data.columns.check(data.features); });
    const bool has_classes = data.task == Task::classification;
    require(has_classes ? data.classes.size() > 1 : data.classes.empty(), "data.classes does not suit data.task");
    require(data.class_rows.size() == data.classes.size(), "data.class_rows does not suit data.classes");
    require(metrics::has_scores(state.output) == has_classes, "output does not suit data.task");
    if (const auto& layout = state.layout) {
        require(layout->features.size() == data.features && std::ranges::max(layout->features) < layout->columns.size(),
                "file.features does not suit the columns");
    }
    if (saved.guard) {
        const models::Guard& guard = saved.guard->guard;
        require(std::ranges::all_of(guard.limits, [](double limit) { return limit >= 0; }) &&
                    guard.false_alarm_rate > 0 && guard.false_alarm_rate < 1,
                "a limit or the rate of the guard is out of range");
        const auto exists = [&](Index column) { return column < data.features; };
        require(std::ranges::all_of(guard.never_flat, exists) && std::ranges::all_of(guard.constant_columns, exists) &&
                    guard.constants.size() == guard.constant_columns.size(),
                "guard.never_flat or guard.constant_columns does not suit data.features");
    }
    const std::string place = find_not_finite(saved);
    require(place.empty(), place + " holds a null");
}

FittedState loaded(json::SavedModel& saved, std::span<const Loader> loaders) {
    check_shapes(saved);

    FittedState& state = saved.state;
    state.cpu = cpu_supports(state.cpu) ? state.cpu : default_cpu_level();
    const std::size_t features = state.summary.data.features;
    state.predictor = spec::load_model(saved.predictor, features, state.outputs(), state.cpu, loaders);
    if (const auto& guard = saved.guard) {
        state.guard = guard->guard;
        state.guard->distances = spec::load_model(guard->distances, features, models::distance_count, state.cpu);
        state.guard->shifts =
            guard->shifts ? spec::load_model(*guard->shifts, features, models::distance_count, state.cpu) : nullptr;
    }
    return std::move(state);
}

json::SavedModel saved_of(const FittedState& state) {
    json::SavedModel saved{std::string(version), state, models::save(*state.predictor)};
    if (const auto& guard = state.guard) {
        saved.guard = {*guard, models::save(*guard->distances),
                       guard->shifts ? std::optional(models::save(*guard->shifts)) : std::nullopt};
    }
    const std::string place = find_not_finite(saved);
    refuse_if(
        !place.empty(),
        "the model cannot be saved, because {} holds a number that is not finite. Check the data for extreme values",
        place);
    return saved;
}

std::string model_file_text(const FittedState& state) {
    std::ostringstream out;
    json::Writer(out).document([&](json::Writer& writer) {
        writer.field(format_key, json::model_format_version);
        if (state.targets.empty()) {
            const json::SavedModel saved = saved_of(state);
            json::describe(writer, saved);
        }
        writer.extra(targets_key, mapped(state.targets, [](const auto& own) { return saved_of(*own); }));
    });
    std::string text = std::move(out).str();
    // The checksum is of what a reader will find.
    const std::string member = fmt::format(",\n \"{}\": \"{}\"", checksum_key, checksum_of(json::parse(text)));
    return std::move(text.insert(text.rfind("\n}"), member));
}

}  // namespace

ModelFile read_model_file(std::string_view text, std::span<const Loader> loaders) {
    Node root = json::parse(text);
    const json::Reader reader(root, "model");
    refuse_if(
        root.kind == Node::Kind::object && reader.find(format_key) == nullptr && reader.find("statistics") != nullptr,
        "not a foldspan model but a result, which holds only scores. Give a model that foldspan saved");
    reader.check_format(format_key, json::model_format_version);
    const std::string checksum = checksum_of(root);
    std::string stated;
    std::vector<json::SavedModel> targets;
    reader.extra(targets_key, targets);
    if (targets.empty()) {
        json::describe(reader, targets.emplace_back());
    }
    reader.field(checksum_key, stated);
    std::vector<FittedState> states = mapped(targets, [&](json::SavedModel& own) { return loaded(own, loaders); });
    for (const FittedState& own : states) {
        const DataSummary& first = states.front().summary.data;
        require(own.summary.data.features == first.features && own.summary.data.task == first.task,
                "its targets differ in their features or their task");
    }
    return {states.size() > 1 ? study::joined_states(std::move(states)) : std::move(states.front()),
            stated == checksum};
}

}  // namespace foldspan::io

namespace foldspan {

FittedModel FittedModel::load(const std::filesystem::path& file, const Registry& registry) {
    const std::string name = io::file_label(file);
    return io::reading_file(file, [&] {
        const io::Bytes bytes = io::gunzip(io::Bytes::load(file), name);
        return placing_errors(name, [&] {
            io::ModelFile read = io::read_model_file(bytes.view(), registry.loaders_);
            io::require(read.is_intact, "its checksum shows that it has changed since it was saved");
            return FittedModel(std::make_shared<FittedState>(std::move(read.state)));
        });
    });
}

void FittedModel::save(std::ostream& out) const { out << io::model_file_text(*state_); }

void FittedModel::save(const std::filesystem::path& file) const {
    refuse_to_replace_data(file);
    OutputFile out(file.string());
    save(out.stream());
    out.commit();
}

}  // namespace foldspan
