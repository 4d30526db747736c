#include "models/compose/conformal.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

namespace foldspan::models {
namespace {

/// 0.7 x 10 must count as 7, and three thirds as 1, whichever way doubles round them.
constexpr double rounding = 1e-11;

/// The sizes of one fit that may still be the bound.
struct Window {
    const ConformityScores* fit;
    double offset;
    std::size_t first;
    std::size_t end;
    std::size_t below = 0;  ///< With `up_to`: where the current guess would go.
    std::size_t up_to = 0;

    [[nodiscard]] std::size_t size() const { return end - first; }

    void place(double guess) {
        const double* sizes = fit->sizes.data();
        const auto point = [&](auto before) {
            return static_cast<std::size_t>(std::partition_point(sizes + first, sizes + end, before) - sizes);
        };
        below = point([&](double size) { return offset + size < guess; });
        up_to = point([&](double size) { return offset + size <= guess; });
    }
    [[nodiscard]] double weight_to(std::size_t place) const { return fit->weights[place] - fit->weights[first]; }
};

/// The middle of the widest window. Among equals it takes one from the middle, as quickselect would.
double guess_from(std::span<const Window> windows) {
    const Window* widest = &windows[windows.size() / 2];
    for (const Window& window : windows) {
        widest = window.size() > widest->size() ? &window : widest;
    }
    return widest->offset + widest->fit->sizes[widest->first + widest->size() / 2];
}

}  // namespace

ConformityScores conformity_scores(std::span<const double> sizes, std::span<const Index> units) {
    std::unordered_map<Index, double> rows_in;
    for (const Index unit : units) {
        ++rows_in[unit];
    }
    ConformityScores scores;
    scores.units = rows_in.size();
    std::vector<std::size_t> order(sizes.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::stable_sort(order, {}, [&](std::size_t row) { return sizes[row]; });
    for (const std::size_t row : order) {
        scores.sizes.push_back(sizes[row]);
        scores.weights.push_back(scores.weights.back() + 1 / rows_in[units[row]]);
    }
    return scores;
}

std::size_t units_needed(double level) {
    const double share = level * (1 - rounding);
    return static_cast<std::size_t>(std::ceil(share / (1 - share)));
}

double conformal_bound(std::span<const ConformityScores> fits, std::span<const double> offsets, double level) {
    std::vector<Window> windows;
    windows.reserve(fits.size());
    std::size_t units = 0;
    for (std::size_t fit = 0; fit < fits.size(); ++fit) {
        units += fits[fit].units;
        if (fits[fit].units > 0) {
            windows.push_back({&fits[fit], offsets[fit], 0, fits[fit].sizes.size()});
        }
    }
    double wanted = level * (1 - rounding) * static_cast<double>(units + 1);
    double bound = HUGE_VAL;
    while (!windows.empty()) {
        const double guess = guess_from(windows);
        double weight = 0;
        for (Window& window : windows) {
            window.place(guess);
            weight += window.weight_to(window.up_to);
        }
        const bool enough = weight >= wanted;
        if (enough) {
            bound = guess;
        } else {
            wanted -= weight;
        }
        for (Window& window : windows) {
            (enough ? window.end : window.first) = enough ? window.below : window.up_to;
        }
        std::erase_if(windows, [](const Window& window) { return window.size() == 0; });
    }
    return bound;
}

}  // namespace foldspan::models
