#pragma once

#include "inference/stats/basics.hpp"
#include "models/compose/tuned.hpp"
#include "report/content/digits.hpp"
#include "spec/identity.hpp"

#include <foldspan/report.hpp>

#include <cmath>
#include <map>
#include <ranges>

namespace foldspan::report {

using inference::result_of;

using Models = std::vector<const ModelResult*>;

/// The first `most` indices by falling size. Those without one are left out.
std::vector<std::size_t> top_indices(std::size_t count, std::size_t most, const auto& size_of) {
    auto order = indices_where<std::size_t>(count, [&](std::size_t index) { return !std::isnan(size_of(index)); });
    std::ranges::stable_sort(order, std::greater(), size_of);
    order.resize(std::min(most, order.size()));
    return order;
}

/// What was tuned, without the whole candidates of a race, which only the exported tables list.
inline auto parameters_of(const ModelResult& model) {
    return std::views::filter(model.tuning,
                              [](const TunedParameter& one) { return one.name != models::whole_candidate; });
}

/// Every metric that some model has, in the result's order.
std::vector<std::string> metrics_present(const Result& result);

/// As in a paper: "Balanced accuracy", "RMSE". A caller's own metric keeps its name.
std::string metric_title(const std::string& metric);
/// The metric's unit, given the target's; empty if it has none.
std::string metric_unit(std::string_view metric, const std::string& target_unit);

/// Where the words go, which decides how things are named.
enum class Medium {
    terminal,  ///< Short labels, and metrics as they are typed.
    page,      ///< Short labels, and metrics as in a paper.
    document,  ///< Full names, and metrics as in a paper.
    paper,     ///< As `document`, but a model that is named by its spec is called "Model 1".
    data,      ///< Every name exactly as it is.
};

/// A heading and its text, such as "Plan" and "10-fold cross-validation".
struct Fact {
    std::string heading;
    std::string text;
};

/// A Result as one report sees it: what is shown, in which order and under which labels.
class View {
public:
    /// Borrows `result`. Throws Error if it is inconsistent, or for an unknown metric in `options`.
    View(const Result& result, const ReportOptions& options, Medium medium);

    [[nodiscard]] const Result& result() const { return *result_; }
    [[nodiscard]] const ReportOptions& options() const { return options_; }
    [[nodiscard]] Medium medium() const { return medium_; }
    [[nodiscard]] const std::vector<std::string>& shown() const { return shown_; }
    /// Whether the metrics shown were asked for, and are not the default ones.
    [[nodiscard]] bool is_chosen() const { return !options_.show.empty(); }
    [[nodiscard]] bool shows_all() const { return contains(options_.show, "all"); }
    [[nodiscard]] const std::string& main_metric() const { return main_metric_; }
    [[nodiscard]] Better better() const { return better_; }

    /// The models from best to worst by the main metric; those without a score come last.
    [[nodiscard]] const Models& ranking() const { return ranking_; }
    /// The metric that a model was tuned for.
    [[nodiscard]] std::string aim_of(const ModelResult& model) const;

    /// Those of all tuned models, as in "accuracy or log loss".
    [[nodiscard]] std::string aims() const;

    /// The best `most` models, in the result's order.
    [[nodiscard]] Models best(std::size_t most = std::string::npos) const;

    /// What the model's identity says.
    [[nodiscard]] const spec::ModelFacts& facts(const ModelResult& model) const { return facts_.at(&model); }

    /// A model's label, with a star if some of its fits failed.
    [[nodiscard]] std::string model(const std::string& name) const;
    /// For the sentence that introduces a model.
    [[nodiscard]] std::string in_full(const std::string& name) const;
    [[nodiscard]] std::string class_label(const std::string& name) const;
    /// For names that need no key, such as those of data sets and parameters.
    [[nodiscard]] std::string label(const std::string& name) const;
    /// The key to shortened labels: a tag such as "M2", and the full name.
    [[nodiscard]] const std::vector<Fact>& aliases() const { return aliases_; }

    /// A metric as a heading, with its unit.
    [[nodiscard]] std::string heading(const std::string& metric) const;
    /// A metric inside a sentence.
    [[nodiscard]] std::string phrase(const std::string& metric) const;
    /// The rounding that all models' scores on this metric share.
    [[nodiscard]] Digits digits(const std::string& metric) const;
    /// "95%"
    [[nodiscard]] std::string level() const { return percent(result_->statistics.level); }
    /// 0.05 at a level of 95%.
    [[nodiscard]] double risk() const { return 1 - result_->statistics.level; }
    /// Whether a p is significant at that level.
    [[nodiscard]] bool passes(double p) const { return inference::is_significant(p, result_->statistics.level); }

private:
    void add_labels(const std::vector<std::string>& names, char letter, std::map<std::string, std::string>& labels);

    const Result* result_;
    ReportOptions options_;
    Medium medium_;
    std::vector<std::string> shown_;

    std::string main_metric_;
    Better better_ = Better::higher;
    Models ranking_;
    std::map<std::string, std::string> labels_;
    std::map<std::string, std::string> model_labels_;
    std::map<std::string, std::string> class_labels_;
    std::vector<Fact> aliases_;
    std::map<const ModelResult*, spec::ModelFacts> facts_;
};

/// A model's score; undefined if it lacks the metric.
inline Value score_of(const ModelResult& model, std::string_view metric) { return value_of(result_of(model, metric)); }

inline Value score_of(const SubgroupResult& subgroup, std::string_view metric) {
    const auto found = std::ranges::find(subgroup.metrics, metric, &MetricResult::name);
    return found == subgroup.metrics.end() ? Value() : value_of(*found);
}
Value score_of(const Problems::Model& model, std::string_view metric, std::size_t problem);

inline std::string noun_of(const Problems& problems) { return problems.kind == "targets" ? "target" : "window"; }

/// Empty for a result of one problem.
inline std::span<const Problems::Model> problem_models(const Result& result) {
    return result.problems ? result.problems->models : std::span<const Problems::Model>();
}

}  // namespace foldspan::report
