#include "data/observations.hpp"

#include "base/matrix.hpp"
#include "base/text.hpp"
#include "data/columns.hpp"

#include <array>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

namespace foldspan::data {
namespace {

/// Whether the labels spell "no" and "yes", in that order.
bool is_no_and_yes(const std::string& no, const std::string& yes) {
    if (to_number(yes) == 1.0) {
        return to_number(no) == 0.0 || to_number(no) == -1.0;
    }
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> pairs{
        {{"false", "true"}, {"no", "yes"}, {"neg", "pos"}, {"negative", "positive"}}};
    return contains(pairs, std::pair<std::string_view, std::string_view>(lower_case(no), lower_case(yes)));
}

std::size_t default_positive(const Observations& observations) {
    const auto& classes = observations.classes;
    if (classes.size() != 2 || is_no_and_yes(classes[1], classes[0])) {
        return 0;
    }
    const auto& targets = observations.targets;
    const auto second = static_cast<std::size_t>(std::ranges::count(targets, 1.0));
    return is_no_and_yes(classes[0], classes[1]) || 2 * second <= targets.size() ? 1 : 0;
}

}  // namespace

std::vector<std::string> sorted_classes(const std::vector<std::string>& labels) {
    const std::unordered_set<std::string_view> distinct(labels.begin(), labels.end());
    std::vector<std::string> classes(distinct.begin(), distinct.end());
    std::ranges::sort(classes);
    if (std::ranges::all_of(classes, [](const auto& name) { return to_number(name).has_value(); })) {
        std::ranges::stable_sort(classes, {}, to_number);
    }
    return classes;
}

Observations observe_values(std::vector<double> targets) {
    for (std::size_t row = 0; row < targets.size(); ++row) {
        refuse_if(!std::isfinite(targets[row]),
                  "the target of row {} is {}. Give it a finite value, or leave the row out.", row, targets[row]);
    }
    Observations observations{.targets = std::move(targets)};
    observations.units = first_indices(observations.targets.size());
    observations.row_numbers = observations.units;
    return observations;
}

Observations observe_classes(const std::vector<std::string>& labels, std::vector<std::string> classes) {
    std::unordered_map<std::string_view, double> index_of;
    for (std::size_t i = 0; i < classes.size(); ++i) {
        index_of.emplace(classes[i], static_cast<double>(i));
    }
    Observations observations = observe_values(mapped(labels, [&](const auto& label) { return index_of.at(label); }));
    observations.classes = std::move(classes);
    observations.positive = default_positive(observations);
    return observations;
}

Observations observe_codes(std::vector<double> codes, const std::vector<std::string>& names) {
    std::vector<Index> occurring(names.size(), static_cast<Index>(codes.front()));
    std::ranges::for_each(codes, [&](double code) { occurring[static_cast<Index>(code)] = static_cast<Index>(code); });
    const std::vector<std::string> labels = mapped(occurring, [&](Index code) { return names[code]; });
    Observations named = observe_classes(labels, sorted_classes(labels));
    std::ranges::transform(codes, codes.begin(), [&](double code) { return named.targets[static_cast<Index>(code)]; });
    Observations observations = observe_values(std::move(codes));
    observations.classes = std::move(named.classes);
    observations.positive = default_positive(observations);
    return observations;
}

void set_groups(Observations& observations, const std::vector<std::string>& names, std::span<const Index> codes) {
    std::unordered_map<std::string_view, Index> unit_of;
    observations.groups.clear();
    for (std::size_t row = 0; row < (codes.empty() ? names.size() : codes.size()); ++row) {
        const std::string& name = names[codes.empty() ? row : codes[row]];
        const auto [entry, is_new] = unit_of.try_emplace(name, static_cast<Index>(unit_of.size()));
        if (is_new) {
            observations.groups.push_back(name);
        }
        observations.units[row] = entry->second;
    }
}

void set_positive_class(Observations& observations, const std::string& label) {
    const auto& classes = observations.classes;
    refuse_if(classes.size() != 2,
              "a positive class needs a target with two classes, but this one has {}. Leave it unset.",
              classes.empty() ? "numbers" : counted(classes.size(), "class", "classes"));
    auto found = std::ranges::find(classes, label);
    if (found == classes.end()) {
        found = std::ranges::find_if(classes, [&](const std::string& name) {
            return unquoted(name) == label || (to_number(label) && to_number(unquoted(name)) == to_number(label));
        });
    }
    if (found == classes.end()) {
        throw_unknown("positive class", label, classes);
    }
    observations.positive = static_cast<std::size_t>(found - classes.begin());
}

void check_weights(std::span<const double> weights, const std::function<std::string(std::size_t)>& place) {
    for (std::size_t row = 0; row < weights.size(); ++row) {
        if (!std::isfinite(weights[row]) || weights[row] < 0) {
            throw_error("{}: the weight is {}. Give every row a finite weight of 0 or more.", place(row),
                        std::isnan(weights[row]) ? "missing" : fmt::format("{}", weights[row]));
        }
    }
    const double most = most_of(weights, std::identity());
    refuse_if(!weights.empty() && (most < 1e-50 || most > 1e50),
              "the largest weight is {}. Give weights that are not all zero, with the largest from 1e-50 to 1e50.",
              most);
}

void set_weights(Observations& observations, std::vector<double> weights) {
    check_weights(weights, [](std::size_t row) { return fmt::format("row {} (counted from 0)", row); });
    observations.relative_weights = relative_weights(weights);
    observations.weights =
        std::ranges::count(weights, 1.0) < std::ssize(weights) ? std::move(weights) : std::vector<double>();
}

std::vector<double> relative_weights(std::span<const double> weights) {
    const bool are_equal = std::ranges::adjacent_find(weights, std::not_equal_to()) == weights.end();
    const double mean = sum_over(weights, std::identity()) / static_cast<double>(weights.size());
    return mapped(are_equal ? 0 : weights.size(), [&](std::size_t row) { return weights[row] / mean; });
}

Subgroups subgroups_of(std::string column, std::vector<std::string> values) {
    constexpr std::size_t most = 200;
    std::ranges::replace(values, std::string(), std::string(blank_level));
    const Observations coded = observe_classes(values, sorted_classes(values));
    refuse_if(coded.classes.size() > most,
              "{} has {} values; the limit for subgroups and sites is {}. Give a column of fewer categories.",
              in_quotes(column), coded.classes.size(), most);
    return {std::move(column), coded.classes, {coded.targets.begin(), coded.targets.end()}};
}

std::vector<std::string> values_of(const Subgroups& subgroups, std::size_t rows) {
    return subgroups.names.empty() ? std::vector<std::string>(rows)
                                   : gather<std::string>(subgroups.names, subgroups.of_rows);
}

Observations subset(const Observations& all, std::span<const Index> rows) {
    const auto part_of = [&](const Subgroups& whole) {
        return subgroups_of(whole.column, gather<std::string>(whole.names, gather<Index>(whole.of_rows, rows)));
    };
    Observations own{.targets = gather<double>(all.targets, rows),
                     .classes = all.classes,
                     .positive = all.positive,
                     .units = first_indices(rows.size()),
                     .times = gather<double>(all.times, rows),
                     .row_numbers = gather<Index>(all.row_numbers, rows),
                     .weights = gather<double>(all.weights, rows),
                     .by = part_of(all.by),
                     .sites = part_of(all.sites)};
    own.relative_weights = relative_weights(own.weights);
    if (!all.groups.empty()) {
        set_groups(own, all.groups, gather<Index>(all.units, rows));
    }
    return own;
}

std::vector<double> weight_by_unit(const Observations& observations, bool weighs) {
    std::vector<double> sums(observations.unit_count());
    for (std::size_t row = 0; row < observations.units.size(); ++row) {
        sums[observations.units[row]] +=
            weighs && !observations.relative_weights.empty() ? observations.relative_weights[row] : 1;
    }
    return sums;
}

}  // namespace foldspan::data
