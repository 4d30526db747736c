#include "request/embedding.hpp"

#include "base/archive.hpp"
#include "base/parallel.hpp"
#include "data/inspection.hpp"
#include "metrics/catalogue.hpp"
#include "run/execution.hpp"
#include "run/stages.hpp"
#include "run/task_range.hpp"
#include "spec/identity.hpp"
#include "study/fitted/state.hpp"

#include <boost/mp11/algorithm.hpp>

namespace foldspan {

void fields(auto& archive, Split& split) { archive(split.train, split.counts, split.test); }

void fields(auto& archive, Target& target) { archive(target.name, target.values, target.classes, target.positive); }

}  // namespace foldspan

namespace foldspan::request {
namespace {

/// All of a data set that a journal records or a model reads, but the values of its features.
struct Description {
    Observations rows{};
    Source source{};
    FeatureColumns columns{};
    std::string accepted{};
    std::size_t type = 0;
    std::size_t width = 0;
    std::vector<Target> targets{};

    void store(auto&& archive) {
        archive(rows.targets, rows.classes, rows.positive, rows.units, rows.groups, rows.times, rows.row_numbers);
        archive(rows.weights, rows.relative_weights, rows.by, rows.sites, source.weights, columns.covariates);
        archive(source.name, source.target, source.unit, source.group, source.notices, source.ids, source.selection);
        archive(columns.names, columns.positions, columns.stretches, columns.levels, accepted, type, width, targets);
    }
};

/// The values follow all descriptions, since a stored list cannot be as long as they may be.
void pack(const Dataset& data, std::string& descriptions, std::vector<std::string_view>& values) {
    const MatrixView& matrix = data.matrix();
    data::CheckSet accepted = data::settled(data.source()).findings->accepted;
    accepted.set(static_cast<std::size_t>(data::Check::changed));
    Description description{data.observations(), data.source(), *data.columns(), accepted.to_string()};
    description.type = matrix.data.index();
    description.width = matrix.cols;
    description.targets.assign(data.targets().begin(), data.targets().end());
    description.store(Encoder(descriptions));
    const char* first = std::visit([](const auto* own) { return reinterpret_cast<const char*>(own); }, matrix.data);
    values.emplace_back(first, data::features_of(data).stored_bytes());
}

Dataset unpack(Description description, std::string_view& values) {
    const std::size_t rows = description.rows.targets.size();
    const auto take = [&](auto type) {
        using Value = std::remove_cvref_t<decltype(*std::get<type>(MatrixData()))>;
        const auto copy = std::make_shared<std::vector<Value>>(rows * description.width);
        values.remove_prefix(values.copy(reinterpret_cast<char*>(copy->data()), copy->size() * sizeof(Value)));
        return Dataset(view(copy->data(), rows, description.width), description.rows, copy, {}, description.targets);
    };
    description.source.findings = std::make_shared<Findings>(Findings{true, data::CheckSet(description.accepted)});
    return boost::mp11::mp_with_index<std::variant_size_v<MatrixData>>(description.type, take)
        .with_source(std::move(description.source))
        .with_columns(std::move(description.columns));
}

}  // namespace

void charge_seconds(double seconds) {
    if (CpuClock* clock = CpuClock::running()) {
        clock->charge(seconds);
    }
}

bool ignores_features(const Model& model) { return spec::facts_of(model.spec_tree()).ignores_features; }

bool is_metric(std::string_view name) { return metrics::find_metric(metrics::usual_name(name)) != nullptr; }

std::vector<std::string> leader_names(const Result& result) {
    // The run itself has added the model of the covariates, so that goes by its spec.
    const auto name_of = [](const auto& model) {
        const bool is_added =
            model.name == "covariates" && spec::facts_of(spec::read_identity(model.identity)).is_spelled_by(model.name);
        return is_added ? "covariates=" + model.identity : model.name;
    };
    return result.problems ? mapped(result.problems->models, name_of) : std::vector{name_of(study::leader_of(result))};
}

FittedModel fit_leader(const Dataset& data, const std::vector<Model>& models, const Result& result,
                       const FitOptions& options, std::span<const Metric> metrics) {
    return FittedModel(std::make_shared<FittedState>(study::leader_state(data, models, result, options, metrics)));
}

FittedModel with_text_labels(const FittedModel& model) {
    const auto state = std::make_shared<FittedState>(model.state());
    state->text_labels = true;
    for (auto& target : state->targets) {
        target = std::make_shared<FittedState>(with_text_labels(FittedModel(target)).state());
    }
    return FittedModel(state);
}

bool has_text_labels(const FittedModel& model) { return model.state().text_labels; }

PredictedRows predict_rows(const FittedModel& model, const MatrixView& rows, const std::stop_token& stop) {
    study::check_new_rows(model.summary().data, rows, {});
    return study::predict_rows(model.state(), rows, {}, stop);
}

Work work_of(const Evaluation& run) {
    namespace engine = foldspan::run;
    const Options& options = run.options;
    engine::refuse_automatic_shard(run.plan, options, "an executor");
    Work work;
    with_threads(options.threads, [&] {
        const engine::RunContext context = engine::plan_run(run.data, run.models, run.plan, options);
        engine::Checkpoint checkpoint = engine::Checkpoint::inspect(options.checkpoint, context.spec, {}, options.stop);
        const bool all_predictions = static_cast<bool>(options.on_predictions);
        engine::review_stored_work(context, checkpoint, {}, all_predictions, options.stop);
        std::vector<std::size_t> tasks(context.models.size());
        for (const engine::TaskRange& range : engine::list_tasks(context.spec, checkpoint, {}, all_predictions)) {
            work.tasks = std::max(work.tasks, tasks[range.model] += range.missing.size());
            work.fits += range.missing.size() * range.fits_each;
            work.splits += engine::info_of(range.kind).counts_as_splits ? range.missing.size() * range.fits_each : 0;
            work.reused += range.reused * range.fits_each;
        }
    });
    return work;
}

std::string packed(const Evaluation& run) {
    const auto* test = std::get_if<TestSet>(&run.plan);
    std::vector<std::vector<Split>> splits;
    if (const auto* custom = std::get_if<CustomSplits>(&run.plan)) {
        splits = mapped(custom->folds.size(), [&](std::size_t repeat) {
            return mapped(custom->folds[repeat], [&](std::size_t fold) { return custom->make(repeat, fold); });
        });
    }
    std::string bytes = encoded(splits, test != nullptr, run.options.scan);
    std::vector<std::string_view> values;
    const Dataset mended = data::mended_for(run.data, std::holds_alternative<Forward>(run.plan));
    pack(mended, bytes, values);
    if (test != nullptr) {
        pack(test->data, bytes, values);
    }
    for (const std::string_view some : values) {
        bytes += some;
    }
    return bytes;
}

Data unpacked(std::string_view bytes) {
    Decoder decode(bytes);
    std::vector<std::vector<Split>> splits;
    bool has_test = false;
    std::vector<ColumnSet> scan;
    decode(splits, has_test, scan);
    std::vector<Description> descriptions(has_test ? 2 : 1);
    for (Description& description : descriptions) {
        description.store(decode);
    }
    std::string_view values = decode.rest();
    Data data{.rows = unpack(std::move(descriptions.front()), values), .scan = std::move(scan)};
    if (has_test) {
        data.test = unpack(std::move(descriptions.back()), values);
    }
    if (!splits.empty()) {
        data.splits = listed_splits(std::move(splits));
    }
    return data;
}

CustomSplits listed_splits(std::vector<std::vector<Split>> repeats) {
    const auto all = std::make_shared<const std::vector<std::vector<Split>>>(std::move(repeats));
    return {mapped(*all, [](const std::vector<Split>& folds) { return folds.size(); }),
            [all](std::size_t repeat, std::size_t fold) { return all->at(repeat).at(fold); }};
}

}  // namespace foldspan::request
