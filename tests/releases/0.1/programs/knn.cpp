// A plug-in that adds k nearest neighbours to specs, as knn(k=5).

#include <foldspan/plugin.hpp>

#include <algorithm>

namespace {

struct Neighbours {
    std::size_t k;
    bool classifies;
    std::vector<double> features;  // Copies, because Training is only borrowed.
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

foldspan::Model knn(const foldspan::Arguments& given) {
    const std::size_t k = given.count("k");
    const foldspan::Traits traits{.identity = "knn(k=" + std::to_string(k) + ")",
                                  .classification = foldspan::Output::probabilities,
                                  .regression = foldspan::Output::values};
    return foldspan::make_model(traits, [k](const foldspan::Training& training, foldspan::Context& /*context*/) {
        const foldspan::Rows x = training.features;
        return Neighbours{.k = std::min(k, x.rows),
                          .classifies = training.classes > 0,
                          .features = {x.data, x.data + x.rows * x.cols},
                          .targets = {training.targets.begin(), training.targets.end()}};
    });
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
}
