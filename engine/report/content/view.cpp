#include "report/content/view.hpp"

#include "inference/summary/summary.hpp"
#include "io/json/shapes.hpp"
#include "metrics/catalogue.hpp"

namespace foldspan::report {
namespace {

/// Of every model, and on every problem.
std::vector<Value> scores_of(const Result& result, const std::string& metric) {
    std::vector<Value> scores = mapped(result.models, [&](const auto& model) { return score_of(model, metric); });
    for (const Problems::Model& model : problem_models(result)) {
        for (std::size_t problem = 0; problem < model.failed_splits.size(); ++problem) {
            scores.push_back(score_of(model, metric, problem));
        }
    }
    return scores;
}

std::vector<std::string> usual_metrics(const DataSummary& data) {
    if (data.task == Task::regression) {
        return {"rmse", "mae", "r2", "bias", "pi_coverage", "pi_width"};
    }
    return {"accuracy",     "balanced_accuracy", data.classes.size() == 2 ? "f1" : "f1_macro", "mcc", "auc",
            "set_coverage", "set_size"};
}

bool is_share(const std::string& metric) {
    const metrics::MetricInfo* info = metrics::find_metric(metric);
    if (metric.starts_with(metrics::sensitivity_prefix)) {
        return true;
    }
    if (info == nullptr || info->needs == metrics::Needs::probabilities || info->needs == metrics::Needs::risks ||
        info->id == metrics::MetricId::set_size) {
        return false;
    }
    const bool is_of_values = info->needs == metrics::Needs::values || info->needs == metrics::Needs::quantiles;
    return !is_of_values || info->id == metrics::MetricId::r2 || info->id == metrics::MetricId::pi_coverage;
}

/// As metric_title(), for the middle of a sentence.
std::string metric_phrase(const std::string& metric) {
    if (metric.starts_with(metrics::sensitivity_prefix)) {
        return "sensitivity at specificity " + metric.substr(metrics::sensitivity_prefix.size());
    }
    const metrics::MetricInfo* info = metrics::find_metric(metric);
    return info == nullptr ? metric : std::string(info->phrase);
}

std::size_t longest_label(Medium medium) {
    if (medium == Medium::terminal) {
        return 25;
    }
    return medium == Medium::page ? 30 : std::string::npos;
}

/// All that label() may have to tell apart.
std::vector<std::string> plain_names(const Result& result) {
    std::vector<std::string> names = metrics_present(result);
    append(names, result.problems ? result.problems->names : std::vector<std::string>());
    append(names, result.across ? result.across->data_sets : std::vector<std::string>());
    for (const ModelResult& model : result.models) {
        append(names, mapped(model.by, [](const SubgroupResult& own) { return own.column + " = " + own.name; }));
        for (const TunedParameter& parameter : parameters_of(model)) {
            names.push_back(parameter.name);
            append(names, mapped(parameter.chosen, &Tally::text));
        }
        if (model.explanation) {
            append(names, model.explanation->features);
            append(names, model.explanation->samples.names);
        }
    }
    return names;
}

/// What `options` asks for, or the main metric and the usual ones for the task.
std::vector<std::string> metrics_shown(const Result& result, const ReportOptions& options) {
    const std::vector<std::string> present = metrics_present(result);
    check_report_options(options, std::nullopt, present);
    std::vector<std::string> shown;
    for (const std::string& name : options.show) {
        const std::string meant = contains(present, name) ? name : metrics::usual_name(name);
        for (const std::string& metric : name == "all" ? present : std::vector{meant}) {
            add_once(shown, metric);
        }
    }
    if (!shown.empty()) {
        return shown;
    }
    if (!result.statistics.metric.empty()) {
        shown.push_back(result.statistics.metric);
    }
    for (const std::string& name : usual_metrics(result.data)) {
        if (std::ranges::any_of(scores_of(result, name),
                                [](const Value& own) { return std::isfinite(own.estimate); })) {
            add_once(shown, name);
        }
    }
    const auto has_r2y = [](const ModelResult& one) { return one.explanation && std::isfinite(one.explanation->r2y); };
    if (result.data.task == Task::classification && std::ranges::any_of(result.models, has_r2y)) {
        add_once(shown, "q2");
    }
    // These mark the validation of a risk model.
    const auto is_of_risks = [](const ModelResult& one) {
        return one.plots.net_benefit && (!one.by.empty() || std::isfinite(result_of(one, "brier").apparent));
    };
    for (const std::string& name : present) {
        const metrics::MetricInfo* info = metrics::find_metric(name);
        if (info == nullptr ||
            (info->needs == metrics::Needs::risks && std::ranges::any_of(result.models, is_of_risks))) {
            add_once(shown, name);
        }
    }
    return shown;
}

}  // namespace

std::vector<std::string> metrics_present(const Result& result) {
    std::vector<std::string> names;
    const auto add_metrics = [&](const auto& model) {
        std::ranges::for_each(model.metrics, [&](const auto& metric) { add_once(names, metric.name); });
    };
    std::ranges::for_each(result.models, add_metrics);
    std::ranges::for_each(problem_models(result), add_metrics);
    return names;
}

std::string metric_title(const std::string& metric) {
    const bool is_built_in = metrics::find_metric(metric) != nullptr || metric.starts_with(metrics::sensitivity_prefix);
    return is_built_in ? capitalised(metric_phrase(metric)) : metric;
}

std::string metric_unit(std::string_view metric, const std::string& target_unit) {
    const metrics::MetricInfo* info = metrics::find_metric(metric);
    if (info == nullptr || info->unit_power == 0 || target_unit.empty()) {
        return {};
    }
    return info->unit_power == 2 ? target_unit + " squared" : target_unit;
}

View::View(const Result& result, const ReportOptions& options, Medium medium)
    : result_(&result), options_(options), medium_(medium) {
    io::json::check_shapes(result);
    shown_ = metrics_shown(result, options);
    main_metric_ = result.statistics.metric.empty() && !shown_.empty() ? shown_.front() : result.statistics.metric;

    std::vector<std::string> names = result.across ? result.across->models : std::vector<std::string>{};
    better_ = result.across ? result.across->better : Better::higher;
    const auto take_note = [&](const auto& model) {
        names.push_back(model.name);
        for (const auto& metric : model.metrics) {
            better_ = metric.name == main_metric_ ? metric.better : better_;
        }
    };
    std::ranges::for_each(result.models, take_note);
    std::ranges::for_each(problem_models(result), take_note);
    ranking_ = mapped(result.models, [](const ModelResult& model) { return &model; });
    std::ranges::stable_sort(ranking_, std::greater{}, [&](const ModelResult* model) {
        const double score = inference::ranked_score(result, *model, main_metric_);
        return std::isfinite(score) ? metrics::goodness(score, better_) : -HUGE_VAL;
    });

    if (const std::size_t longest = longest_label(medium); longest != std::string::npos) {
        labels_ = cut_apart(plain_names(result), [&](const std::string& name) { return shortened(name, longest); });
    }
    add_labels(names, 'M', model_labels_);
    add_labels(result.data.classes, 'C', class_labels_);
    for (std::size_t i = 0; i < result.models.size(); ++i) {
        const ModelResult& model = result.models[i];
        facts_[&model] = spec::facts_of(spec::read_identity(model.identity));
        if (medium == Medium::paper) {
            if (facts(model).is_spelled_by(model.name)) {
                model_labels_[model.name] = result.models.size() > 1 ? "Model " + std::to_string(i + 1) : "the model";
            }
        } else if (model.failed_splits > 0 && medium != Medium::data) {
            model_labels_[model.name] += " *";
        }
    }
}

void View::add_labels(const std::vector<std::string>& names, char letter, std::map<std::string, std::string>& labels) {
    const std::size_t longest = longest_label(medium_);
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string& name = names[i];
        if (columns_of(printable(name)) <= longest) {
            labels[name] = name;
            continue;
        }
        const std::string tag = letter + std::to_string(i + 1);
        // A pipeline is best known by its last step.
        const std::size_t bar = name.rfind('|');
        const std::size_t last_step = bar == std::string::npos ? bar : name.find_first_not_of(' ', bar + 1);
        labels[name] =
            shortened(tag + " " + (last_step == std::string::npos ? name : "..." + name.substr(last_step)), longest);
        aliases_.push_back({tag, name});
    }
}

std::string View::aim_of(const ModelResult& model) const {
    return facts(model).aim.empty() ? main_metric_ : facts(model).aim;
}

std::string View::aims() const {
    std::vector<std::string> phrases;
    for (const ModelResult& model : result_->models) {
        phrases.insert(phrases.end(), model.tuning.empty() ? 0 : 1, phrase(aim_of(model)));
    }
    sort_distinct(phrases);
    return series(std::move(phrases), "or");
}

Models View::best(std::size_t most) const {
    Models models = ranking_;
    models.resize(std::min(most, models.size()));
    std::ranges::sort(models);
    return models;
}

std::string View::model(const std::string& name) const {
    return model_labels_.contains(name) ? model_labels_.at(name) : label(name);
}

std::string View::in_full(const std::string& name) const {
    // A headline is read first, so it needs no key.
    constexpr std::size_t longest = 90;
    return medium_ == Medium::paper ? model(name) : shortened(name, longest);
}

std::string View::class_label(const std::string& name) const {
    return class_labels_.contains(name) ? class_labels_.at(name) : label(name);
}

std::string View::label(const std::string& name) const {
    if (const auto found = labels_.find(name); found != labels_.end()) {
        return found->second;
    }
    return medium_ == Medium::data ? name : shortened(name, longest_label(medium_));
}

std::string View::heading(const std::string& metric) const {
    if (medium_ == Medium::data) {
        return metric;
    }
    const std::string unit = metric_unit(metric, label(result_->data.unit));
    return label(medium_ == Medium::terminal ? metric : metric_title(metric)) + (unit.empty() ? "" : " (" + unit + ")");
}

std::string View::phrase(const std::string& metric) const {
    if (metric.empty()) {
        return "score";
    }
    return label(medium_ == Medium::terminal || medium_ == Medium::data ? metric : metric_phrase(metric));
}

Digits View::digits(const std::string& metric) const {
    Digits digits = is_share(metric) ? Digits::for_shares() : Digits();
    for (const Value& score : scores_of(*result_, metric)) {
        digits.include(score);
    }
    if (const auto& across = result_->across) {
        std::ranges::for_each(std::views::join(across->scores), [&](double score) { digits.include({score}); });
    }
    return digits;
}

Value score_of(const Problems::Model& model, std::string_view metric, std::size_t problem) {
    const auto found = std::ranges::find(model.metrics, metric, &Problems::Scores::name);
    return found == model.metrics.end() ? Value{}
                                        : Value{found->estimate[problem], found->low[problem], found->high[problem]};
}

}  // namespace foldspan::report

namespace foldspan {

void check_report_options(const ReportOptions& options, std::optional<std::size_t> classes,
                          const std::vector<std::string>& own_metrics) {
    std::vector<std::string> valid;
    for (const metrics::MetricInfo& info : metrics::all_metrics()) {
        if (!classes || metrics::applies(info, *classes, metrics::fullest_output(*classes))) {
            valid.emplace_back(info.name);
        }
    }
    std::ranges::for_each(own_metrics, [&](const std::string& name) { add_once(valid, name); });
    valid.emplace_back("all");
    for (const std::string& name : options.show) {
        if (contains(valid, name) || contains(valid, metrics::usual_name(name)) ||
            name.starts_with(metrics::sensitivity_prefix)) {
            continue;
        }
        if (metrics::find_metric(name) == nullptr) {
            throw_unknown("metric to show", name, valid);
        }
        const std::string task = *classes == 0 ? "regression" : counted(*classes, "class", "classes");
        throw_error("cannot show {}, which is no metric for {}. Valid: {}.", name, task, listed(valid));
    }
}

}  // namespace foldspan
