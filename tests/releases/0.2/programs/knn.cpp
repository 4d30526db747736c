// A plug-in that adds k nearest neighbours to specs, as knn(k=5).

#include <foldspan/plugin.hpp>

#include <algorithm>

namespace {

struct Neighbours {
    std::size_t k;
    bool classifies;
    std::vector<double> features;  // Copies, because the numbers are only borrowed.
    std::vector<double> targets;

    void operator()(foldspan::Rows rows, foldspan::MutableRows out) const {
        std::vector<std::pair<double, double>> nearest(targets.size());  // Squared distance and target.
        for (std::size_t row = 0; row < rows.rows; ++row) {
            for (std::size_t other = 0; other < targets.size(); ++other) {
                nearest[other] = {0, targets[other]};
                for (std::size_t col = 0; col < rows.cols; ++col) {
                    const double difference = rows[row][col] - features[other * rows.cols + col];
                    nearest[other].first += difference * difference;
                }
            }
            std::ranges::sort(nearest);
            std::ranges::fill(out[row], 0.0);
            for (const auto& [distance, target] : std::span(nearest).first(k)) {
                const std::size_t column = classifies ? static_cast<std::size_t>(target) : 0;
                out[row][column] += (classifies ? 1 : target) / static_cast<double>(k);
            }
        }
    }
};

// The numbers are k, whether it classifies, each training row's target, and then those rows.
foldspan::Predictor load(std::span<const double> numbers, std::size_t columns, std::size_t outputs) {
    const std::size_t rows = numbers.size() < 2 ? 0 : (numbers.size() - 2) / (columns + 1);
    const auto is_below = [](double value, std::size_t end) { return value >= 0 && value < static_cast<double>(end); };
    if (numbers.size() != 2 + rows * (columns + 1) || !is_below(numbers[0] - 1, rows)) {
        throw foldspan::Error("its sizes do not agree");
    }
    const bool classifies = numbers[1] != 0;
    const auto targets = numbers.subspan(2, rows);
    if (classifies && !std::ranges::all_of(targets, [&](double label) { return is_below(label, outputs); })) {
        throw foldspan::Error("a class is out of range");
    }
    return Neighbours{.k = static_cast<std::size_t>(numbers[0]),
                      .classifies = classifies,
                      .features = {targets.end(), numbers.end()},
                      .targets = {targets.begin(), targets.end()}};
}

foldspan::Model knn(const foldspan::Arguments& given) {
    const std::size_t k = given.count("k");
    const foldspan::Traits traits{.identity = "knn(k=" + std::to_string(k) + ")",
                                  .classification = foldspan::Output::probabilities,
                                  .regression = foldspan::Output::values};
    const auto fit = [k](const foldspan::Training& training, foldspan::Context& /*context*/) {
        const foldspan::Rows x = training.features;
        std::vector<double> numbers{static_cast<double>(std::min(k, x.rows)), training.classes > 0 ? 1.0 : 0.0};
        numbers.insert(numbers.end(), training.targets.begin(), training.targets.end());
        numbers.insert(numbers.end(), x.data, x.data + x.rows * x.cols);
        return numbers;
    };
    return foldspan::make_savable_model(traits, fit, {"knn", load});
}

}  // namespace

FOLDSPAN_PLUGIN(registry) {
    using foldspan::Parameter;
    const Parameter k{.name = "k",
                      .kind = Parameter::Kind::count,
                      .default_value = "5",
                      .least = 1,
                      .simpler = Parameter::Simpler::higher};
    registry.add_model("knn", {k}, knn);
    registry.add_loader({"knn", load});
}
