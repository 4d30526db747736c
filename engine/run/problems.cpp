#include "inference/summary/problems.hpp"
#include "base/archive.hpp"
#include "base/checksum.hpp"
#include "base/text.hpp"
#include "data/inspection.hpp"
#include "data/targets.hpp"
#include "run/adapt.hpp"
#include "run/context.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

namespace foldspan::run {
namespace {

void check_scan(const Dataset& data, const std::vector<ColumnSet>& scan) {
    refuse_if(!scan.empty() && !data.targets().empty(),
              "Options::scan takes one target. Give each of ReadOptions::targets a run of its own.");
    std::set<std::string_view> names;
    for (const ColumnSet& set : scan) {
        refuse_if(set.name.empty() || !names.insert(set.name).second,
                  "a set of the scan cannot be named {}: each needs a name of its own.", in_quotes(set.name));
        refuse_if(set.columns.empty() || std::ranges::max(set.columns) >= data.matrix().cols,
                  "the set {} needs at least one column, each counted from 0 and below {}.", in_quotes(set.name),
                  data.matrix().cols);
    }
}

/// Many problems keep a line each, so they get a few metrics and nothing that needs a whole result.
void suit_to_many(const Dataset& data, std::size_t count, Plan& plan, Options& options) {
    for (const auto& [name, is_on] : {std::pair("explain", options.explain),
                                      {"learning_curve", options.learning_curve},
                                      {"train_scores", options.train_scores},
                                      {"optimism", options.optimism},
                                      {"by", !data.observations().by.names.empty()}}) {
        refuse_if(is_on,
                  "Options::{} is for at most {} targets or windows, and there are {}. Run those that matter again.",
                  name, inference::most_whole_results, count);
    }
    if (options.statistics.only.empty()) {
        options.statistics.only =
            data.task() == Task::regression
                ? std::vector<std::string>{"rmse", "r2", "pi_coverage", "pi_width"}
                : std::vector<std::string>{"accuracy", "balanced_accuracy", "auc", "set_coverage", "set_size"};
    }
    // Folds that ignore the classes are the same for all targets, which then share each split's work.
    const auto unstratify = [&](auto& own) {
        if constexpr (requires { own.stratify; }) {
            own.stratify = own.stratify && !options.scan.empty();
        }
    };
    std::visit(unstratify, plan);
}

Problems describe(const Dataset& data, const Options& options) {
    if (options.scan.empty()) {
        return {"targets", mapped(data.targets(), &Target::name), {}, options.permutations};
    }
    Problems problems{"windows", mapped(options.scan, &ColumnSet::name), {}, options.permutations};
    const std::vector<double>& axis = data.columns()->positions;
    problems.positions = mapped(axis.empty() ? 0 : options.scan.size(), [&](std::size_t i) {
        const std::vector<Index>& columns = options.scan[i].columns;
        return sum_over(columns, [&](Index column) { return axis[column]; }) / static_cast<double>(columns.size());
    });
    if (std::ranges::any_of(problems.positions, [](double place) { return std::isnan(place); })) {
        problems.positions.clear();
    }
    return problems;
}

/// The given splits, less the rows that are not among `places`.
CustomSplits restricted(const CustomSplits& plan, const std::vector<Index>& places) {
    return {plan.folds, [make = plan.make, places](std::size_t repeat, std::size_t fold) {
                const Split whole = make(repeat, fold);
                Split own;
                const auto add = [&](Index row, std::vector<Index>& rows) {
                    const auto [first, end] = std::ranges::equal_range(places, row);
                    rows.insert(rows.end(), static_cast<std::size_t>(end - first),
                                static_cast<Index>(first - places.begin()));
                };
                for (std::size_t i = 0; i < whole.train.size(); ++i) {
                    add(whole.train[i], own.train);
                    own.counts.resize(own.train.size(), whole.counts.empty() ? 1 : whole.counts[i]);
                }
                std::ranges::for_each(whole.test, [&](Index row) { add(row, own.test); });
                return own;
            }};
}

/// One of the targets, followed by its values in any test set.
Target joined_target(const Dataset& data, const Plan& plan, std::size_t place) {
    Target target = data.targets()[place];
    if (const auto* test = std::get_if<TestSet>(&plan)) {
        append(target.values, test->data.targets()[place].values);
    }
    return target;
}

/// What the targets of one family have in common.
std::string family_key(const Dataset& data, const Plan& plan, std::size_t place) {
    const Target target = joined_target(data, plan, place);
    Checksum rows;
    rows.add(data::known_rows(target));
    if (target.classes.empty()) {
        return encoded(rows.value(), std::size_t{0});
    }
    // A test set may bring further classes.
    return encoded(rows.value(),
                   std::holds_alternative<TestSet>(plan) ? place : data::with_target({}, target).classes.size());
}

}  // namespace

ProblemSource::ProblemSource(const Dataset& data, std::vector<Model> models, Plan plan, Options options)
    : data_(data::mended_for(data, std::holds_alternative<Forward>(plan))),
      models_(std::move(models)),
      plan_(std::move(plan)),
      options_(std::move(options)) {
    data_ = data_.with_source(data::settled(data_.source()));
    std::map<std::string, Index> known;
    for (std::size_t problem = 0; problem < count_problems(data, options_); ++problem) {
        const std::string key = options_.scan.empty() ? family_key(data, plan_, problem) : encoded(problem);
        families_.push_back(known.try_emplace(key, known.size()).first->second);
        sizes_.resize(known.size());
        ++sizes_[families_.back()];
    }
}

Dataset ProblemSource::part_of(const Dataset& whole, std::size_t problem) const {
    return options_.scan.empty() ? data::target_of(whole, problem)
                                 : data::columns_of(whole, options_.scan[problem].columns);
}

RunContext ProblemSource::plan(std::size_t problem) const {
    const std::string name = options_.scan.empty() ? "the target " + in_quotes(data_.targets()[problem].name)
                                                   : "the window " + in_quotes(options_.scan[problem].name);
    return placing_errors("for " + name, [&] {
        Plan plan = plan_;
        auto* test = std::get_if<TestSet>(&plan);
        std::vector<Index> places;
        if (options_.scan.empty()) {
            const Target target = joined_target(data_, plan_, problem);
            places = data::known_rows(target);
            places.resize(places.size() < target.values.size() ? places.size() : 0);
        }
        if (test != nullptr) {
            test->data = part_of(test->data, problem);
        } else if (const auto* given = std::get_if<CustomSplits>(&plan); given != nullptr && !places.empty()) {
            plan = restricted(*given, places);
        }
        RunContext context = plan_problem(part_of(data_, problem), models_, plan, options_, std::move(places));
        context.family = families_[problem];
        context.family_size = sizes_[context.family];
        return context;
    });
}

RunContext ProblemSource::plan_beside(const RunContext& kin, std::size_t problem) const {
    const Target target = joined_target(data_, plan_, problem);
    const auto observations = std::make_shared<Observations>(data::with_target(kin.data.observations(), target));
    const metrics::StudyInfo& known = kin.spec.study;
    DataSummary summary = data::summarise_rows({}, *observations, known.plan.summary.test_rows);
    summary.features = known.data.features;
    RunSpec spec{.study = {std::move(summary), observations, {}, {}, known.custom_metrics, known.cpu},
                 .models = kin.spec.models,
                 .permutations = kin.spec.permutations};
    RunContext context{kin.data,        kin.splitter.with_targets(observations->labels()),
                       kin.models,      std::move(spec),
                       kin.main_metric, false,
                       false,           SharedSteps({})};
    context.family = kin.family;
    context.family_size = kin.family_size;
    context.row_numbers = kin.row_numbers;
    // That of `kin` may hold the shares of its own classes.
    for (std::size_t model = 0; model < models_.size(); ++model) {
        const bool is_own = kin.spec.models[model].ignores_features && !target.classes.empty();
        context.models[model] = is_own ? models_[model] : kin.models[model];
    }
    settle_study(context, models_, options_.statistics);
    return context;
}

RunContext plan_run(const Dataset& data, const std::vector<Model>& given, const Plan& plan, const Options& options) {
    const std::vector<Model> models = with_covariates_alone(data, given);
    const std::size_t count = count_problems(data, options);
    if (count == 0) {
        return plan_problem(data, models, plan, options);
    }
    check_scan(data, options.scan);
    Plan own_plan = plan;
    Options own = options;
    std::ranges::for_each(own.scan, [](ColumnSet& set) { sort_distinct(set.columns); });
    if (count > inference::most_whole_results) {
        suit_to_many(data, count, own_plan, own);
    }
    RunContext context = plan_problem(data, models, own_plan, own);
    context.shared_steps = SharedSteps({});
    RunSpec& spec = context.spec;
    spec.problems = describe(data, own);
    for (ColumnSet& set : own.scan) {
        append(set.columns, std::span<const Index>(first_indices(data.matrix().cols)).last(data.columns()->covariates));
        sort_distinct(set.columns);
    }
    spec.scan = own.scan;
    if (!spec.scan.empty()) {
        spec.settings.push_back({"scan", hash_text(encoded(spec.scan))});
    }
    context.problems = std::make_shared<ProblemSource>(data, models, std::move(own_plan), std::move(own));

    if (count <= inference::most_whole_results || options.on_predictions) {
        context.parts = mapped(count, [&](std::size_t problem) { return context.problems->plan(problem); });
        spec.parts = mapped(context.parts, &RunContext::spec);
        return context;
    }
    // The widest window, or the first of the largest family, shows what the work needs.
    const std::vector<Index>& families = context.problems->families();
    std::vector<std::size_t> weights(count);
    for (std::size_t problem = 0; problem < count; ++problem) {
        weights[families[problem]] += spec.scan.empty() ? 1 : spec.scan[problem].columns.size();
    }
    const auto first = std::ranges::find(families, std::ranges::max_element(weights) - weights.begin());
    context.parts.push_back(context.problems->plan(static_cast<std::size_t>(first - families.begin())));
    return context;
}

}  // namespace foldspan::run
