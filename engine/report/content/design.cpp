#include "inference/methods.hpp"
#include "report/content/texts.hpp"

namespace foldspan::report {
namespace {

std::string describe_data(const Result& result) {
    const DataSummary& data = result.data;
    std::vector<std::string> parts{counted(data.rows, "row")};
    if (data.features > 0) {
        parts.push_back(counted(data.features, "feature"));
    }
    if (data.columns.covariates > 0) {
        parts.back() += fmt::format(" (with the covariates {})", describe_covariates(data));
    }
    if (!data.weights.empty()) {
        parts.push_back("weighted by " + data.weights);
    }
    if (data.groups > 0) {
        parts.push_back(counted(data.groups, "group") + (data.group.empty() ? "" : " (" + data.group + ")"));
    }
    return (data.name.empty() ? "" : data.name + ": ") + joined(parts, ", ");
}

std::string describe_target(const View& view) {
    constexpr std::size_t most_classes = 40;
    const DataSummary& data = view.result().data;
    const std::string name = data.target.empty() ? "" : data.target + ": ";
    if (const auto& problems = view.result().problems; problems && problems->kind == "targets") {
        return fmt::format("{}{} of {}", name, counted(problems->names.size(), "target"),
                           data.task == Task::regression ? "values" : "classes");
    }
    if (data.task == Task::regression) {
        return name + "regression" + (data.unit.empty() ? "" : ", in " + data.unit);
    }
    std::vector<std::string> classes = mapped(std::min(data.classes.size(), most_classes), [&](std::size_t i) {
        return view.class_label(data.classes[i]) +
               (data.class_rows.empty() ? "" : fmt::format(" ({})", data.class_rows[i]));
    });
    if (classes.size() < data.classes.size()) {
        classes.push_back(fmt::format("and {} more", data.classes.size() - classes.size()));
    }
    return fmt::format("{}{}: {}{}", data.target.empty() ? "" : data.target + ", ",
                       counted(data.classes.size(), "class", "classes"), joined(classes, ", "),
                       data.positive.empty() ? "" : "; positive class: " + view.class_label(data.positive));
}

std::string describe_splits(const Result& result) {
    const PlanSummary& plan = result.plan;
    std::vector<std::string> parts;
    if (result.data.groups > 0 && has_own_splits(result) && plan.kind != PlanKind::leave_one_out) {
        parts.emplace_back("groups kept whole");
    }
    if (plan.kind != PlanKind::bootstrap && plan.kind != PlanKind::forward && plan.kind != PlanKind::test &&
        plan.kind != PlanKind::hold_out_by) {
        parts.push_back(counted(plan.splits, "split"));
    }
    if (plan.redrawn > 0) {
        parts.push_back(fmt::format("{} redrawn for leaving nothing out", plan.redrawn));
    }
    parts.push_back(fmt::format("seed {}", result.statistics.seed));
    return joined(parts, ", ");
}

}  // namespace

std::vector<Fact> facts_of(const View& view) {
    const Result& result = view.result();
    std::vector<Fact> facts{{"Data", describe_data(result)}, {"Target", describe_target(view)}};
    if (const auto& across = result.across) {
        const std::string metric = view.phrase(view.main_metric());
        facts = {{"Data", fmt::format("{} on {}: {}", counted(across->models.size(), "model"),
                                      counted(across->data_sets.size(), "data set"), listed(across->data_sets, 12))},
                 {"Score", (metric == "score" ? "" : metric + "; ") + std::string(better_phrase(across->better))}};
    }
    for (const std::string& notice : result.data.notices) {
        facts.push_back({"Note", notice});
    }
    if (!result.across) {
        const std::string added = describe_added_folds(result.plan);
        facts.push_back({"Plan", describe_plan(result) + "; " + describe_splits(result) +
                                     (added.empty() ? "" : "; " + added + " added for the intervals")});
    }
    return facts;
}

std::string describe_covariates(const DataSummary& data) {
    const auto& [names, positions, stretches, levels, count] = data.columns;
    return names.empty() ? "in the last " + counted(count, "column")
                         : listed({names.end() - static_cast<std::ptrdiff_t>(count), names.end()}, 8);
}

bool is_imported(const Result& result) {
    return result.data.features == 0 && std::ranges::all_of(result.models, &std::string::empty, &ModelResult::identity);
}

bool has_own_splits(const Result& result) { return result.plan.kind < PlanKind::test && !is_imported(result); }

std::string describe_plan(const Result& result) {
    const PlanSummary& plan = result.plan;
    const std::string stratified = plan.stratified ? "stratified " : "";
    const std::string repeated = plan.repeats > 1 ? fmt::format(", repeated {} times", plan.repeats) : "";
    const std::string unit = result.data.groups > 0 ? "group" : "row";
    switch (plan.kind) {
        case PlanKind::kfold:
            return fmt::format("{}{}-fold cross-validation{}", stratified,
                               plan.folds > 0 ? std::to_string(plan.folds) : "k", repeated);
        case PlanKind::bootstrap:
            return fmt::format("the bootstrap with {}, scored out of the bag", counted(plan.splits, "replicate"));
        case PlanKind::leave_one_out:
            return fmt::format("leave-one-{}out cross-validation", result.data.groups > 0 ? "group-" : "");
        case PlanKind::holdout:
            return fmt::format(
                "a {}holdout{}{}", stratified,
                std::isfinite(plan.test_share) ? fmt::format(" of {} of the {}s", percent(plan.test_share), unit) : "",
                repeated);
        case PlanKind::forward:
            return fmt::format(
                "forward validation on {}{}{}{}", counted(plan.splits, "consecutive block"),
                plan.gap == 0 ? "" : ", each after a gap of " + counted(plan.gap, unit),
                plan.time_gap > 0 ? fmt::format(", at least {} in time after its training rows", plan.time_gap) : "",
                plan.window == 0 ? "" : ", trained on a window of " + counted(plan.window, unit));
        case PlanKind::hold_out_by:
            return fmt::format("holding out each of {} in turn", counted(plan.splits, "site"));
        case PlanKind::test:
            return fmt::format(
                "a fixed test set of {}{}", counted(tested_rows(result), "row"),
                plan.bootstrap == 0 ? "" : ", with refits on " + counted(plan.bootstrap, "bootstrap sample"));
        default:
            return plan.folds > 1 && plan.repeats > 1
                       ? fmt::format("given splits, in {} of {}", counted(plan.repeats, "repeat"),
                                     counted(plan.folds, "fold"))
                       : "given splits";
    }
}

inference::Groups<std::string> interval_methods(const View& view, const std::vector<std::string>& metrics) {
    inference::Groups<std::string> users;
    for (const std::string& metric : metrics) {
        for (const ModelResult& model : view.result().models) {
            if (const MetricResult& own = result_of(model, metric); std::isfinite(own.low)) {
                add_once(inference::group_of(users, own.method), view.phrase(metric));
            }
        }
    }
    return users;
}

std::string describe_intervals(const View& view, const std::vector<std::string>& metrics) {
    const auto methods = interval_methods(view, metrics);
    const std::vector<std::string> parts = mapped(methods, [&](const auto& group) {
        const std::string label(inference::method_info(group.first).label);
        return (label.empty() ? group.first : label) + (methods.size() == 1 ? "" : " for " + listed(group.second));
    });
    return parts.empty() ? "" : fmt::format("{} intervals ({})", view.level(), joined(parts, "; "));
}

std::string_view better_phrase(Better better) {
    if (better == Better::nearer_zero || better == Better::nearer_one) {
        return better == Better::nearer_one ? "nearer one is better" : "nearer zero is better";
    }
    return better == Better::higher ? "higher is better" : "lower is better";
}

std::string describe_added_folds(const PlanSummary& plan) {
    return plan.added_repeats == 0
               ? ""
               : fmt::format("{} of {} folds", counted(plan.added_repeats, "repeat"), plan.added_folds);
}

}  // namespace foldspan::report
