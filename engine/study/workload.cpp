#include "data/inspection.hpp"
#include "data/text.hpp"
#include "inference/summary.hpp"
#include "study/admission.hpp"
#include "study/execution.hpp"

#include <fmt/core.h>

#include <set>

namespace foldspan {
namespace {

#if defined(__x86_64__)
constexpr std::string_view architecture = "x86-64";
#elif defined(__aarch64__)
constexpr std::string_view architecture = "aarch64";
#else
constexpr std::string_view architecture = "other";
#endif

constexpr std::size_t most_permutations = 100'000'000;

void check_request(const std::vector<Model>& models, const Options& options) {
    if (models.empty()) {
        throw Error("there is no model to evaluate: give at least one");
    }
    std::set<std::string> names;
    for (const Model& model : models) {
        if (!names.insert(model.name()).second) {
            throw Error(
                fmt::format("two models are named {}. Drop one, or give it a name of its own, as in 'other=SPEC'",
                            in_quotes(model.name())));
        }
        if (!options.checkpoint.empty() && model.traits().identity.empty()) {
            throw Error(fmt::format("a checkpoint knows a model by its identity, and {} has none: set Traits::identity",
                                    in_quotes(model.name())));
        }
    }
    if (options.permutations > most_permutations) {
        throw Error(
            fmt::format("{} permutations are too many: ask for at most {}", options.permutations, most_permutations));
    }
    check_computable(options.cpu_level, options.metrics);
}

/// The classes and the checksum cover a test set too, but the counts do not.
DataSummary summarise_training(const Dataset& training, const Dataset& all) {
    DataSummary summary = summarise_data(all);
    summary.rows = training.features().rows;
    summary.groups = training.observations().groups.size();
    if (all.task() == Task::classification) {
        for (const double target : std::span(all.observations().targets).subspan(summary.rows)) {
            --summary.class_rows[static_cast<std::size_t>(target)];
        }
    }
    return summary;
}

std::vector<Setting> settings_of(const Subject& subject, const Splitter& splitter, bool train_scores) {
    std::string own_metrics;
    for (const Metric& metric : subject.custom_metrics) {
        own_metrics += (own_metrics.empty() ? "" : ",") + metric.name;
    }
    const DataSummary& data = subject.data;
    return {{"numerics version", fmt::format("{}", numerics_version)},
            {"CPU level", fmt::format("{} on {}", to_string(subject.cpu), architecture)},
            {"target", data.target},
            {"group", data.group},
            {"rows", fmt::format("{}", data.rows)},
            {"features", fmt::format("{}", data.features)},
            {"task", data.task == Task::classification ? "classification" : "regression"},
            {"positive class", data.positive},
            {"data checksum", data.checksum},
            {"labels checksum", fmt::format("{:016x}", hash_bytes(encode_observations(subject.observations)))},
            {"plan", splitter.identity()},
            {"seed", fmt::format("{}", subject.statistics.seed)},
            {"metric", subject.statistics.metric},
            {"train scores", train_scores ? "on" : "off"},
            {"custom metrics", own_metrics}};
}

Metric main_metric_of(const Subject& subject) {
    const auto own = std::ranges::find(subject.custom_metrics, subject.statistics.metric, &Metric::name);
    return own != subject.custom_metrics.end() ? *own : metric(subject.statistics.metric);
}

}  // namespace

Workload plan_workload(const Dataset& data, const std::vector<Model>& models, const Plan& plan,
                       const Options& options) {
    check_request(models, options);
    const auto* test = std::get_if<TestSet>(&plan);
    const Dataset all = test != nullptr ? join_test_set(data, test->data) : data;

    Request request;
    request.permutations = options.permutations;
    std::vector<Model> admitted;
    for (const Model& given : models) {
        const Model& model = admitted.emplace_back(admit(all, given));
        request.models.push_back(
            {model.name(), model.traits().identity, model.output(all.task()), model.traits().quantile_level});
    }

    Splitter splitter(all.observations(), plan, options.statistics.seed);
    Subject& subject = request.subject;
    subject = {.data = summarise_training(data, all),
               .observations = all.observations(),
               .plan = splitter.shape(),
               .statistics = options.statistics,
               .custom_metrics = options.metrics,
               .cpu = options.cpu_level,
               .warnings = data_warnings(all)};
    subject.warnings.insert(subject.warnings.end(), splitter.warnings().begin(), splitter.warnings().end());
    if (test != nullptr && !test->data.source().name.empty()) {
        subject.data.notices.push_back(fmt::format("The test set is {}.", in_quotes(test->data.source().name)));
    } else if (std::holds_alternative<CustomSplits>(plan)) {
        subject.data.notices.push_back(
            fmt::format("The splits were given; by their checksum, {}.", splitter.identity()));
    }
    resolve_statistics(subject, request.models);
    request.settings = settings_of(subject, splitter, options.train_scores);

    Metric main_metric = main_metric_of(subject);
    return {all,
            std::move(splitter),
            std::move(admitted),
            std::move(request),
            std::move(main_metric),
            options.train_scores};
}

}  // namespace foldspan
