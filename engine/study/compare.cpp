#include "base/text.hpp"
#include "inference/methods.hpp"
#include "inference/stats/distributions.hpp"
#include "run/execution.hpp"
#include "study/score_table.hpp"

#include <cmath>
#include <numeric>
#include <set>

namespace foldspan::study {
namespace {

void require_names(const std::vector<std::string>& names, std::string_view what, std::string_view advice) {
    refuse_if(names.size() < 2, "a comparison across data sets needs at least 2 {}s, but has {}. {}", what,
              names.size(), advice);
    std::set<std::string_view> seen;
    for (const std::string& name : names) {
        refuse_if(!seen.insert(name).second, "the {} {} is listed twice. Give each one score a model and data set.",
                  what, in_quotes(name));
    }
}

void check_table(const ScoreTable& table, double level) {
    inference::check_level(level);
    inference::check_model_count(table.models.size());
    constexpr std::size_t most = 10'000;
    refuse_if(table.data_sets.size() > most, "there are {} data sets; the limit is {}. Compare on fewer.",
              table.data_sets.size(), most);
    require_names(table.data_sets, "data set", "On one data set, 'run' and 'score' compare the models.");
    require_names(table.models, "model", "Give the scores of more, under the same names on every data set.");
    const auto is_full = [&](const std::vector<double>& row) { return row.size() == table.models.size(); };
    refuse_if(table.scores.size() != table.data_sets.size() || !std::ranges::all_of(table.scores, is_full),
              "the scores need one row for each data set, with one entry for each model.");
    for (std::size_t row = 0; row < table.scores.size(); ++row) {
        for (std::size_t model = 0; model < table.models.size(); ++model) {
            if (!std::isfinite(table.scores[row][model])) {
                throw_error("{} has no finite score on {}. Give one, or leave either out.",
                            in_quotes(table.models[model]), in_quotes(table.data_sets[row]));
            }
        }
    }
}

/// Where scores should be near some value, the side that they lie on says nothing about which is better.
std::vector<double> scores_of_model(const ScoreTable& table, std::size_t model) {
    const double ideal = metrics::ideal_of(table.better);
    return mapped(table.scores,
                  [&](const auto& row) { return std::isnan(ideal) ? row[model] : std::abs(row[model] - ideal); });
}

Comparison compare_pair(const ScoreTable& table, std::size_t a, std::size_t b) {
    std::vector<double> first = scores_of_model(table, a);
    std::vector<double> second = scores_of_model(table, b);
    // Each data set may have a unit of its own, which must not weigh in the ranks of the differences.
    const metrics::MetricInfo* info = metrics::find_metric(table.metric);
    const bool is_relative = info != nullptr && info->unit_power > 0;
    for (std::size_t row = 0; is_relative && row < first.size(); ++row) {
        if (const double size = std::midpoint(std::abs(first[row]), std::abs(second[row])); size > 0) {
            first[row] /= size;
            second[row] /= size;
        }
    }
    const double sum = sum_over(first.size(), [&](std::size_t row) { return first[row] - second[row]; });
    Comparison comparison{.a = table.models[a],
                          .b = table.models[b],
                          .metric = table.metric,
                          .test = "wilcoxon",
                          .difference = sum / static_cast<double>(first.size()),
                          .p = inference::signed_rank_p(first, second)};
    std::vector<std::string> notes;
    if (!std::isnan(metrics::ideal_of(table.better))) {
        notes.emplace_back(table.better == Better::nearer_one ? "of distances from one" : "of distances from zero");
    }
    if (is_relative) {
        notes.emplace_back("as a share of the two scores' mean");
    }
    comparison.note = first == second ? "identical scores" : joined(notes, ", ");
    return comparison;
}

void add_cautions(const ScoreTable& table, double level, Result& result) {
    if (std::ranges::all_of(table.data_sets, names_fold)) {
        result.warnings.emplace_back(on_folds);
    }
    const double least_p =
        static_cast<double>(result.comparisons.size()) * std::pow(0.5, static_cast<double>(table.data_sets.size() - 1));
    if (!inference::is_significant(least_p, level)) {
        result.warnings.push_back(
            fmt::format("With {} data sets and {} models, Wilcoxon's adjusted p cannot fall below {:.3g}, even if one "
                        "model wins everywhere.",
                        table.data_sets.size(), table.models.size(), std::min(least_p, 1.0)));
    }
}

/// A count, or percentages among shares. A model that is merely far worse than all others does no harm.
bool is_on_other_scale(const ScoreTable& table, std::size_t model) {
    const bool is_whole =
        std::ranges::all_of(table.scores, [&](const auto& row) { return row[model] == std::floor(row[model]); });
    return std::ranges::all_of(table.scores, [&](std::vector<double> others) {
        const double own = std::abs(others[model]);
        others.erase(others.begin() + static_cast<std::ptrdiff_t>(model));
        const double largest = most_of(others, [](double score) { return std::abs(score); });
        const bool are_shares =
            largest <= 1 && std::ranges::any_of(others, [](double score) { return score != std::floor(score); });
        return (is_whole || table.better == Better::higher) && largest > 0 &&
               (own > 20 * largest || (are_shares && own > 1));
    });
}

bool names_loss(const std::string& name) {
    constexpr auto words = std::to_array<std::string_view>(
        {"rmse", "mse", "mae", "mape", "err", "error", "errors", "loss", "logloss", "brier", "rmsecv", "rmsep"});
    std::string parted = lower_case(name);
    std::ranges::replace_if(parted, [](char letter) { return letter < 'a' || letter > 'z'; }, ',');
    return std::ranges::any_of(to_list(parted), [&](const std::string& word) { return contains(words, word); });
}

/// Shares and percentages are nearly always merits.
bool may_be_losses(const ScoreTable& table) {
    const auto scores = std::views::join(table.scores);
    std::vector<double> all(scores.begin(), scores.end());
    std::ranges::sort(all);
    const bool are_percentages = all.back() <= 100 && all[all.size() / 2] >= 50;
    return std::ranges::any_of(table.models, names_loss) || (all.back() > 1 && !are_percentages);
}

}  // namespace

bool names_fold(const std::string& name) {
    const std::string word = lower_case(name.substr(0, name.find_first_of("0123456789 _-.")));
    return word == "fold" || word == "split" || word == "rep" || word == "repeat" || word == "resample" || word == "cv";
}

void check_scores(const ScoreTable& table, bool knows_direction, data::Remarks& remarks) {
    const auto has_gap = [](const auto& row) {
        return std::ranges::any_of(row, [](double score) { return std::isnan(score); });
    };
    if (table.scores.size() < 2 || table.models.size() < 2 || std::ranges::any_of(table.scores, has_gap)) {
        return;  // compare() refuses these.
    }
    for (std::size_t model = 0; model < table.models.size(); ++model) {
        if (is_on_other_scale(table, model)) {
            remarks.report(
                data::Check::scale,
                fmt::format("The column {} is on another scale than the other scores. If it is no model, give "
                            "read_scores::ignore = {}.",
                            in_quotes(table.models[model]), in_quotes(table.models[model])));
            return;
        }
    }
    if (!knows_direction && may_be_losses(table)) {
        remarks.report(data::Check::direction,
                       "These scores may be errors or losses, but the highest would rank first. If the lowest is "
                       "best, give Request::lower_is_better, or name what they are with Statistics::metric.");
    }
}

}  // namespace foldspan::study

namespace foldspan {

Result compare(const ScoreTable& table, double level) {
    const Stopwatch stopwatch;
    study::check_table(table, level);
    inference::check_control(table.control, table.models);
    Result result{
        .statistics = {.level = level, .compare = "wilcoxon", .metric = table.metric, .control = table.control},
        .across = Across{table.data_sets, table.models, table.scores, {}, table.better},
        .warnings = table.warnings};
    inference::rank_across(*result.across, level);
    for (std::size_t a = 0; a < table.models.size(); ++a) {
        for (std::size_t b = a + 1; b < table.models.size(); ++b) {
            result.comparisons.push_back(study::compare_pair(table, a, b));
        }
    }
    inference::keep_control_pairs(result.comparisons, table.control);
    inference::adjust_by_holm(result.comparisons);
    study::add_cautions(table, level, result);
    result.methods_revision = inference::methods_revision;
    result.run = run::complete_facts({}, default_cpu_level(), stopwatch);
    return result;
}

}  // namespace foldspan
