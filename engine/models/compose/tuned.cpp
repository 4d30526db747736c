#include "models/compose/tuned.hpp"

#include "metrics/record.hpp"
#include "models/compose/pipeline.hpp"
#include "models/compose/tuning_curves.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/jobs.hpp"
#include "models/core/parameters.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "resample/units.hpp"

#include <utility>

namespace foldspan::models {
namespace {

bool holds(const std::vector<Choice>& choices, const Choice& wanted) {
    return std::ranges::any_of(
        choices, [&](const Choice& one) { return one.parameter == wanted.parameter && one.value == wanted.value; });
}

/// All that defines a tuned model. A learner and its shared work hold it together.
struct Grid {
    std::vector<Model> models;
    std::vector<std::vector<Choice>> choices;
    TuningOptions options;
    std::optional<Metric> aim{};  ///< Replaces the context's metric.
    GridKind kind{};

    /// The candidates that lie beyond no end of the first grid but those that are `open`.
    [[nodiscard]] std::vector<std::size_t> within(const std::vector<Choice>& open) const {
        return indices_where<std::size_t>(models.size(), [&](std::size_t candidate) {
            return kind.ends.empty() ||
                   std::ranges::all_of(kind.ends[candidate], [&](const Choice& end) { return holds(open, end); });
        });
    }

    /// Each candidate's step along a costly path. All are 0 unless the grid is that path's built-in one.
    [[nodiscard]] std::vector<double> depths(Rows shape) const {
        std::vector<double> steps = mapped(models, [&](const Model& model) {
            const Model last = models_within(model).front();
            return as_built_in(last.learner()) != nullptr ? as_built_in(last.learner())->path_depth(shape) : 0;
        });
        const bool goes_deeper = std::ranges::max(steps) > most_of(within({}), [&](std::size_t i) { return steps[i]; });
        return goes_deeper ? steps : std::vector<double>(steps.size());
    }
};

/// Probabilities also serve as scores. Outputs with and without intervals do not mix.
std::optional<Output> common_output(std::optional<Output> a, std::optional<Output> b, Task task) {
    if (a == b) {
        return a;
    }
    if (!a || !b || task == Task::regression || metrics::has_sets(*a) != metrics::has_sets(*b)) {
        return std::nullopt;
    }
    return metrics::has_sets(*a) ? Output::scores_and_sets : Output::scores;
}

Traits common_traits(const Grid& grid) {
    Traits common = grid.models.front().traits();
    common.uses_counts = true;
    for (const Model& model : grid.models) {
        const Traits& own = model.traits();
        common.classes_only = common.classes_only.empty() ? own.classes_only : common.classes_only;
        common.classification = common_output(common.classification, own.classification, Task::classification);
        common.regression = common_output(common.regression, own.regression, Task::regression);
        common.thread_safe = common.thread_safe && own.thread_safe;
        common.accepts_gaps = common.accepts_gaps && own.accepts_gaps;
        const bool reads_alike = own.takes_row_numbers == common.takes_row_numbers;
        refuse_if(!reads_alike || (!common.classification && !common.regression) ||
                      own.quantile_level != common.quantile_level,
                  "{} and {} cannot be tuned together, because {}. Compare them as two models",
                  in_quotes(grid.models.front().name()), in_quotes(model.name()),
                  reads_alike ? "they predict different things" : "only one takes row numbers");
    }
    return common;
}

Metric pinball_loss(double quantile) {
    return {"pinball loss", Better::lower, [quantile](const Scored& scored) {
                double loss = 0;
                for (std::size_t row = 0; row < scored.truth.size(); ++row) {
                    const double shortfall = scored.truth[row] - scored.predicted[row];
                    loss += scored.weight(row) * std::max(quantile * shortfall, (quantile - 1) * shortfall);
                }
                return loss / metrics::weighted_moments(scored.truth, scored.weights).count;
            }};
}

/// The luck of the folds matters less, and a repeat costs more, the more units there are. Folds in time have no luck.
std::size_t final_repeats(const Training& training) {
    constexpr std::size_t held_out_units = 6000;
    constexpr std::size_t most = 100;
    const std::size_t units = resample::Units(training, training.features.rows, false).size();
    return training.times.empty() ? std::clamp<std::size_t>(held_out_units / units, 1, most) : 1;
}

class PreparedTuning final : public Prepared, public SharesSplits {
public:
    PreparedTuning(std::shared_ptr<const Grid> grid, const Preparation& preparation, Task task, Output output,
                   std::size_t repeats)
        : grid_(std::move(grid)),
          validation_(with_candidates(preparation, grid_->models), grid_->options.folds, InnerStream::tuning, repeats),
          selector_(task, output, grid_->models.size(), grid_->options.rule, repeats),
          teams_(teams_of(grid_->options.race ? std::span(grid_->models) : std::span<const Model>())),
          is_raced_(most_of(teams_, std::identity()) > 0),
          curves_(grid_->choices, is_raced_),
          first_(grid_->within({})),
          depths_(grid_->depths(preparation.features)),
          repeats_(repeats) {}

    [[nodiscard]] std::size_t block_width() const override { return validation_.block_width(); }

    /// The candidate for each job that has not failed by then; the job's notes name it.
    std::vector<std::size_t> choose(const Labels& labels, std::span<Job> jobs) const {
        return choose_by(jobs, [&](std::span<Job> some, std::span<const Index> /*places*/, const Settle& settle) {
            std::vector<Race> races(some.size());
            const auto thin = [&](std::size_t i, const InnerFold& fold) {
                return races[i].after(fold, labels,
                                      std::bind_front(&Selector::merit, &selector_, aim_of(some[i]), labels), teams_);
            };
            const auto pick = [&](std::size_t i, std::span<const InnerFold> folds) {
                settle(i, selector_.pick(labels, folds, aim_of(some[i]), some[i].context.notes));
            };
            validation_.validate(labels, some, pick, is_raced_ ? InnerValidation::Thin(thin) : nullptr);
        });
    }

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        serve(
            jobs, [&](std::span<Job> own) { return choose(labels, own); },
            [&](std::span<Job> own) { validation_.finish(labels, own); });
    }

    [[nodiscard]] std::size_t targets_at_once(const Targets& targets) const override {
        const Labels& labels = targets.labels.front();
        const bool shares_folds = labels.classes == 0 || labels.fixed_folds || !labels.times.empty();
        return shares_folds && !is_raced_ ? models::targets_at_once(validation_.prepared(), targets) : 0;
    }

    void predict_targets(const Targets& targets, std::span<Job> jobs) const override {
        const auto validate = [&](std::span<Job> some, std::span<const Index> places, const Settle& settle) {
            const std::vector<Labels> labels = gather(targets.labels, places);
            std::vector<std::vector<Standing>> standings(some.size());
            validation_.validate({labels, targets.in_run}, some, [&](std::size_t i, const Job& inner) {
                selector_.add_fold(aim_of(inner), labels[i], inner.candidates, inner.split->test, inner.out,
                                   standings[i]);
            });
            for (std::size_t i = 0; i < some.size(); ++i) {
                const std::optional<Pick> pick = selector_.pick(aim_of(some[i]), std::move(standings[i]));
                pick ? settle(i, *pick) : void(some[i].failure = "no candidate has a score on the inner folds");
            }
        };
        serve(
            jobs, [&](std::span<Job> own) { return choose_by(own, validate); },
            [&](std::span<Job> own) { models::predict_targets(validation_.prepared(), targets, own); });
    }

private:
    /// Takes the pick of one of the jobs that are being validated.
    using Settle = std::function<void(std::size_t job, const Pick& pick)>;
    /// Scores the candidates of some jobs, which have these places among all.
    using Validate = std::function<void(std::span<Job> some, std::span<const Index> places, const Settle& settle)>;

    [[nodiscard]] const Metric* aim_of(const Job& job) const { return grid_->aim ? &*grid_->aim : job.context.metric; }

    static void serve(std::span<Job> jobs, const std::function<std::vector<std::size_t>(std::span<Job>)>& choose,
                      const std::function<void(std::span<Job>)>& finish) {
        // The callers' lists count tuned models, of which there is one. These count the grid's.
        std::vector<Job> own = mapped(jobs, [&](const Job& job) { return child_of(job); });
        const std::vector<std::size_t> chosen = choose(own);
        for (std::size_t job = 0; job < own.size(); ++job) {
            own[job].candidates = {&chosen[job], 1};
        }
        finish(own);
        for (std::size_t job = 0; job < own.size(); ++job) {
            absorb(jobs[job], own[job]);
        }
    }

    /// How far one job's tuning has gone.
    struct Search {
        std::vector<Choice> open{};
        double reach = 5;  ///< The deepest step of a costly path.
        std::vector<std::size_t> candidates{};
    };

    [[nodiscard]] std::vector<std::size_t> choose_by(std::span<Job> jobs, const Validate& validate) const {
        std::vector<std::size_t> chosen(jobs.size());
        std::vector<Search> searches(jobs.size());
        for (std::vector<Index> again = first_indices(jobs.size()); !again.empty();) {
            const std::vector<Index> places = std::exchange(again, {});
            std::vector<Job> some = gather<Job>(jobs, places);
            for (std::size_t i = 0; i < some.size(); ++i) {
                auto& [open, reach, candidates] = searches[places[i]];
                candidates = open.empty() ? first_ : grid_->within(open);
                std::erase_if(candidates, [&, deepest = reach](std::size_t own) { return depths_[own] > deepest; });
                some[i].candidates = candidates;
            }
            validate(some, places, [&](std::size_t i, const Pick& pick) {
                Search& search = searches[places[i]];
                if (goes_on(search, pick)) {
                    again.push_back(places[i]);
                    return;
                }
                chosen[places[i]] = pick.candidate;
                for (const Choice& choice : grid_->choices[pick.candidate]) {
                    some[i].context.notes.choices.push_back({choice.parameter, choice.value,
                                                             choice.on_edge && !holds(search.open, choice),
                                                             curves_.of(choice.parameter, pick, repeats_)});
                }
                if (is_raced_ && grid_->choices[pick.candidate].size() > 1) {
                    some[i].context.notes.choices.push_back(curves_.of_candidates(pick));
                }
            });
            for (std::size_t i = 0; i < some.size(); ++i) {
                jobs[places[i]] = std::move(some[i]);
                jobs[places[i]].candidates = {};
            }
        }
        return chosen;
    }

    /// Widens the search if the pick calls for it. A costly path ends once its scores have turned by two standard
    /// errors.
    bool goes_on(Search& search, const Pick& pick) const {
        if (std::ranges::max(depths_) > search.reach) {
            std::vector<Standing> last = mapped(pick.standings.size(), [&](std::size_t i) {
                return depths_[i] == search.reach ? pick.standings[i] : Standing();
            });
            last.push_back(last.empty() ? Standing() : pick.standings[pick.candidate]);
            if (best_of(last, pick.better, 2 * last.back().standard_error(1)) != depths_.size()) {
                search.reach = search.reach < 9 ? search.reach + 2 : HUGE_VAL;
                return true;
            }
        }
        return search.open.empty() && !(search.open = open_ends(pick)).empty();
    }

    /// The ends of the first grid at which the pick lies, and beats all other values, where the grid can go on.
    [[nodiscard]] std::vector<Choice> open_ends(const Pick& pick) const {
        std::vector<Choice> ends = grid_->choices[pick.candidate];
        std::erase_if(ends, [&](const Choice& end) {
            if (!end.on_edge || pick.standings.empty() ||
                std::ranges::none_of(grid_->kind.ends, [&](const auto& own) { return holds(own, end); })) {
                return true;
            }
            std::vector<Standing> rivals = mapped(first_, [&](std::size_t other) {
                return holds(grid_->choices[other], end) ? Standing() : pick.standings[other];
            });
            rivals.push_back(pick.standings[pick.candidate]);
            return best_of(rivals, pick.better) != first_.size();
        });
        return ends;
    }

    std::shared_ptr<const Grid> grid_;
    InnerValidation validation_;
    Selector selector_;
    std::vector<std::size_t> teams_;
    bool is_raced_;
    TuningCurves curves_;
    std::vector<std::size_t> first_;  ///< The candidates of the first grid.
    std::vector<double> depths_;
    std::size_t repeats_;
};

SpecTree tree_of(const Grid& grid) {
    SpecTree tree{std::string(tuned_node), settings_of(grid.options)};
    tree.children = mapped(grid.within({}), [&](std::size_t candidate) { return grid.models[candidate].spec_tree(); });
    return tree;
}

class Tuned final : public BuiltInLearner {
public:
    explicit Tuned(Grid grid)
        : BuiltInLearner(tree_of(grid), common_traits(grid), {}, {.models = grid.models}),
          grid_(std::make_shared<Grid>(std::move(grid))) {}

    [[nodiscard]] const Grid& grid() const { return *grid_; }

    [[nodiscard]] std::shared_ptr<const Learner> around(const std::vector<Model>& models) const override {
        return std::make_shared<Tuned>(Grid{models, grid_->choices, grid_->options, grid_->aim, grid_->kind});
    }

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        return fit_model(choose(training, context, 1), training, context);
    }

    [[nodiscard]] std::optional<Model> decided(const Training& training, Context& context) const override {
        const Model& chosen = choose(training, context, final_repeats(training));
        std::erase_if(context.notes.choices, [](const Choice& choice) { return choice.parameter == whole_candidate; });
        return decide_tuning(chosen, training, context);
    }

    /// Steps in front of a tuned model are fitted once for each outer split, which no shared work can mimic.
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        return preparation.steps.empty() ? prepared(preparation, 1) : nullptr;
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        return InnerValidation::footprint(with_candidates(preparation, grid_->models), grid_->options.folds);
    }

    [[nodiscard]] std::shared_ptr<const Learner> for_quantile(double quantile) const override {
        Grid aimed{{}, grid_->choices, grid_->options, pinball_loss(quantile), grid_->kind};
        for (const Model& model : grid_->models) {
            auto learner = model.learner().for_quantile(quantile);
            if (!learner) {
                return nullptr;
            }
            aimed.models.emplace_back(std::move(learner));
        }
        return std::make_shared<Tuned>(std::move(aimed));
    }

private:
    [[nodiscard]] std::unique_ptr<PreparedTuning> prepared(const Preparation& preparation, std::size_t repeats) const {
        const Task task = Labels{.classes = preparation.classes}.task();
        return std::make_unique<PreparedTuning>(grid_, preparation, task, output_for(task), repeats);
    }

    [[nodiscard]] const Model& choose(const Training& training, Context& context, std::size_t repeats) const {
        const std::size_t columns = output_width(output_for(training.task()), training.classes);
        const auto tuning = prepared(preparation_of(training, context), repeats);
        const auto pick = [&](std::span<Job> job) { return tuning->choose(training, job); };
        return grid_->models[with_training_job(training, context, columns, pick).front()];
    }

    std::shared_ptr<const Grid> grid_;
};

constexpr std::string_view one_se = "one-se";

Model with_edited_grids(const Model& model, const std::function<void(Grid&)>& edit) {
    if (const auto* tuning = dynamic_cast<const Tuned*>(&model.learner())) {
        Grid grid = tuning->grid();
        edit(grid);
        return Model(std::make_shared<Tuned>(std::move(grid)));
    }
    const Parts& parts = parts_of(model);
    const std::vector<Model> inner =
        mapped(parts.models, [&](const Model& part) { return with_edited_grids(part, edit); });
    if (!parts.steps.empty()) {
        return pipeline(parts.steps, inner.front());
    }
    return inner.empty() ? model : Model(as_built_in(model.learner())->around(inner));
}

}  // namespace

Model tuned(std::vector<Candidate> candidates, const TuningOptions& options, GridKind kind) {
    refuse_if(candidates.empty(), "tuning needs at least one candidate");
    Grid grid{{}, {}, {checked_inner_folds(options.folds), options.rule, options.race}, {}, std::move(kind)};
    for (Candidate& candidate : candidates) {
        if (candidate.choices.empty()) {
            candidate.choices.push_back({"model", candidate.model.name()});
        }
        grid.models.push_back(std::move(candidate.model));
        grid.choices.push_back(std::move(candidate.choices));
    }
    return Model(std::make_shared<Tuned>(std::move(grid)));
}

const GridKind* grid_kind_of(const Model& model) {
    if (const auto* tuning = dynamic_cast<const Tuned*>(&model.learner())) {
        return &tuning->grid().kind;
    }
    const std::vector<Model>& inner = parts_of(model).models;
    return inner.empty() ? nullptr : grid_kind_of(inner.front());
}

Model with_optional_step(const Model& model, const Step& step) {
    return with_edited_grids(model, [&](Grid& grid) {
        const Grid plain = grid;
        for (std::size_t i = 0; i < plain.models.size(); ++i) {
            grid.choices[i].insert(grid.choices[i].begin(), {"step1", std::string(no_step)});
            grid.choices.push_back(grid.choices[i]);
            grid.choices.back().front().value = step->identity();
            grid.kind.ends.push_back(plain.kind.ends[i]);
            grid.models.push_back(with_edited_steps(
                plain.models[i],
                [&](std::vector<Step>& steps, const Model& /*last*/) { steps.insert(steps.begin(), step); }));
        }
        grid.kind.is_bare = false;
    });
}

Model with_first_grid(const Model& model) {
    return with_edited_grids(model, [](Grid& grid) {
        const std::vector<Index> first = mapped(grid.within({}), [](std::size_t i) { return static_cast<Index>(i); });
        grid.models = gather<Model>(grid.models, first);
        grid.choices = gather<std::vector<Choice>>(grid.choices, first);
        grid.kind.spells_built_in = grid.kind.spells_built_in || grid.kind.goes_on();
        grid.kind.ends.assign(first.size(), {});
    });
}

Model with_aim(const Model& model, const Metric& aim) {
    return with_edited_grids(model, [&](Grid& grid) { grid.aim = aim; });
}

std::vector<std::pair<std::string, std::string>> settings_of(const TuningOptions& options) {
    std::vector settings{setting("folds", options.folds)};
    if (options.rule == TuningRule::one_se) {
        settings.push_back(setting("rule", one_se));
    }
    if (options.race) {
        settings.push_back(setting("race", true));
    }
    return settings;
}

TuningOptions tuning_options(const SpecTree& tree) {
    TuningOptions options;
    for (const auto& [name, value] : tree.parameters) {
        if (name == "folds") {
            options.folds = static_cast<std::size_t>(std::clamp(to_number(value).value_or(0), 0.0, 1e15));
        } else if (value == one_se) {
            options.rule = TuningRule::one_se;
        }
        options.race = options.race || name == "race";
    }
    return options;
}

Descriptor describe_tuning() { return {.name = std::string(tuning_node)}; }

}  // namespace foldspan::models

namespace foldspan {

Model tuned(std::vector<Candidate> candidates, const TuningOptions& options) {
    return models::tuned(std::move(candidates), options, {});
}

}  // namespace foldspan
