#include "report/content/evidence.hpp"
#include "report/figures/figures.hpp"

namespace foldspan::report {
namespace {

constexpr double axis_y = 58;
constexpr double bar_spacing = 7;
constexpr double label_spacing = 20;
constexpr double elbow = 14;

struct Entrant {
    std::string name;
    std::string label;
    double rank;
};

/// The longest runs of rising ranks in which no two models are set apart.
std::vector<Range> cliques_of(const View& view, std::span<const Entrant> entrants) {
    std::vector<Range> cliques;
    std::size_t covered = 0;
    for (std::size_t first = 0; first < entrants.size(); ++first) {
        std::size_t last = first;
        const auto differs_from_next = [&](const Entrant& member) {
            return sets_apart(finding_against(view, member.name, entrants[last + 1].name));
        };
        while (last + 1 < entrants.size() &&
               std::ranges::none_of(entrants.subspan(first, last + 1 - first), differs_from_next)) {
            ++last;
        }
        if (last > first && last > covered) {
            cliques.push_back({entrants[first].rank, entrants[last].rank});
            covered = last;
        }
    }
    return cliques;
}

double margin_for(std::span<const Entrant> entrants) {
    const double widest = most_of(entrants, [](const Entrant& entrant) { return text_width(entrant.label); });
    return std::max(widest, 70.0) + elbow + 6;
}

/// The axis of ranks, and above it a bracket as long as the critical difference.
void draw_scale(Svg& svg, const Scale& scale, double models, double critical_difference) {
    const double from = scale(1);
    const double to = scale(1 + critical_difference);
    const Points bracket{{from, 24, 20, 28}, {to, 24, 20, 28}};
    svg.draw(line(bracket, "axis"));
    svg.draw(ranges(bracket, "axis"));
    svg.text({(from + to) / 2, 11}, "Critical difference " + with_decimals(critical_difference, 2), "mid");

    svg.draw(line({{from, axis_y}, {scale(models), axis_y}}, "axis"));
    std::vector<Tick> ticks = scale.ticks(true, 1);
    if (!ticks.empty() && scale(ticks.front().value) - from > 16) {
        ticks.push_back({1, "1"});
    }
    for (const auto& [rank, text] : ticks) {
        if (rank >= 1 && rank <= models) {
            svg.draw(line({{scale(rank), axis_y}, {scale(rank), axis_y - 5}}, "axis"));
            svg.text({scale(rank), axis_y - 14}, text, "mid tick");
        }
    }
}

}  // namespace

Figure critical_difference_figure(const View& view) {
    const auto& across = view.result().across;
    if (!across || !std::isfinite(across->critical_difference)) {
        return {};
    }
    const auto labels = mapped(across->models, [&](const std::string& name) { return view.model(name); });
    const auto shown = fitted_apart(labels, 190);
    std::vector<Entrant> entrants;
    for (const std::size_t i : rank_order(*across)) {
        if (const double rank = across->mean_ranks[i]; std::isfinite(rank)) {
            entrants.push_back({across->models[i], shown.at(labels[i]) + " (" + with_decimals(rank, 2) + ")", rank});
        }
    }
    const auto models = static_cast<double>(across->models.size());
    const Range range = range_of(1.0, 2.0, models, 1 + across->critical_difference);
    const std::size_t on_left = (entrants.size() + 1) / 2;
    const Scale scale(range, margin_for(std::span(entrants).first(on_left)),
                      page_width - margin_for(std::span(entrants).subspan(on_left)));
    // A bar would also join models that were never compared.
    const std::vector<Range> cliques =
        view.result().statistics.control.empty() ? cliques_of(view, entrants) : std::vector<Range>();

    const double labels_y = axis_y + 26 + bar_spacing * static_cast<double>(cliques.size());

    Svg svg(page_width, labels_y + label_spacing * static_cast<double>(on_left), "Critical-difference diagram");
    draw_scale(svg, scale, models, across->critical_difference);
    for (std::size_t i = 0; i < entrants.size(); ++i) {
        const bool is_left = i < on_left;
        const double x = scale(entrants[i].rank);
        const double y = labels_y + label_spacing * static_cast<double>(is_left ? i : entrants.size() - 1 - i);
        const double end = is_left ? scale.from() - elbow : scale.to() + elbow;
        svg.draw(line({{x, axis_y}, {x, y}, {end, y}}, "axis"));
        svg.draw(marks({{x, axis_y}}, "point", ring));
        svg.text({end + (is_left ? -5 : 5), y}, entrants[i].label, is_left ? "end" : "");
    }
    double y = axis_y + 6;
    for (const Range& clique : cliques) {
        y += bar_spacing;
        svg.draw(line({{scale(clique.low) - 3, y}, {scale(clique.high) + 3, y}}, "clique"));
    }
    const std::string bars = fmt::format(
        " A bar joins models that Wilcoxon's test, with Holm's correction, does not set apart at the {} level.",
        percent(view.risk()));
    return {fmt::format("Mean ranks, the best on the left.{} Nemenyi's critical difference is drawn for scale.",
                        view.result().statistics.control.empty() ? bars : ""),
            {{.drawing = svg}}};
}

}  // namespace foldspan::report
