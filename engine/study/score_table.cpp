#include "study/score_table.hpp"

#include "base/text.hpp"

#include <cmath>

namespace foldspan::study {
namespace {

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
    return std::ranges::any_of(to_list(parted),
                               [&](const std::string& word) { return std::ranges::count(words, word) > 0; });
}

/// Shares and percentages are nearly always merits.
bool may_be_losses(const ScoreTable& table) {
    std::vector<double> all;
    for (const std::vector<double>& row : table.scores) {
        all.insert(all.end(), row.begin(), row.end());
    }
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
