// Evaluates a model of its own beside a built-in one, on borrowed Eigen and xtensor data, in its own TBB arena.
// Then it selects a model, fits it, saves it, loads it and predicts.

#include <foldspan/eigen.hpp>
#include <foldspan/foldspan.hpp>
#include <foldspan/xtensor.hpp>

#include <oneapi/tbb/task_arena.h>
#include <Eigen/Core>
#if __has_include(<xtensor/containers/xtensor.hpp>)
#include <xtensor/containers/xtensor.hpp>
#else
#include <xtensor/xtensor.hpp>
#endif

#include <cmath>
#include <iostream>

namespace {

constexpr int sample_count = 45;
constexpr int row_count = 2 * sample_count;
constexpr int channel_count = 200;

Eigen::Map<const Eigen::VectorXd> as_vector(std::span<const double> row) {
    return {row.data(), static_cast<Eigen::Index>(row.size())};
}

foldspan::Model nearest_centroid() {
    const auto fit = [](const foldspan::Training& training, foldspan::Context& /*context*/) {
        std::vector<Eigen::VectorXd> centroids(training.classes, 0 * as_vector(training.features[0]));
        std::vector<double> sizes(training.classes);
        for (std::size_t row = 0; row < training.features.rows; ++row) {
            const auto label = static_cast<std::size_t>(training.targets[row]);
            centroids[label] += (as_vector(training.features[row]) - centroids[label]) / ++sizes[label];
        }
        return [centroids](foldspan::Rows features, foldspan::MutableRows scores) {
            for (std::size_t row = 0; row < features.rows; ++row) {
                for (std::size_t label = 0; label < centroids.size(); ++label) {
                    scores[row][label] = -(as_vector(features[row]) - centroids[label]).norm();
                }
            }
        };
    };
    return foldspan::make_model({.identity = "nearest-centroid", .classification = foldspan::Output::scores}, fit);
}

/// A peak whose place depends on the origin, under noise.
Eigen::MatrixXd simulate_spectra(const std::vector<int>& origins) {
    foldspan::Random random(1);
    Eigen::MatrixXd spectra(row_count, channel_count);
    for (int row = 0; row < row_count; ++row) {
        for (int channel = 0; channel < channel_count; ++channel) {
            const double distance = (channel - 90.0 - 5.0 * origins[static_cast<std::size_t>(row)]) / 20;
            spectra(row, channel) = std::exp(-distance * distance) + random.uniform();
        }
    }
    return spectra;
}

foldspan::Result compare_models(const foldspan::Dataset& data) {
    return foldspan::evaluate(data, {foldspan::plsda({.components = 2}), nearest_centroid()},
                              foldspan::KFold{.folds = 5, .repeats = 20});
}

void print(const foldspan::Result& result) {
    for (const auto& model : result.models) {
        const auto& mcc = model.metric("mcc");
        std::cout << "  " << model.name << ": MCC " << mcc.estimate << " [" << mcc.low << ", " << mcc.high << "]\n";
    }
}

/// Returns whether the loaded model knows a spectrum of origin 2, and flags a flat one.
bool deploy(const foldspan::Dataset& data, const Eigen::MatrixXd& spectra, const std::filesystem::path& file) {
    const std::vector models{foldspan::parse_model("plsda"), foldspan::parse_model("ridge")};
    const auto result = foldspan::evaluate(data, models, foldspan::KFold{.folds = 5, .repeats = 4});
    foldspan::fit_leader(data, models, result, {.intervals = {.level = 0.9}}).save(file);

    const auto model = foldspan::FittedModel::load(file);
    Eigen::MatrixXd fresh(2, channel_count);
    fresh << spectra.row(4), Eigen::RowVectorXd::Constant(channel_count, 3);
    const foldspan::PredictedRows predicted = model.predict(foldspan::view(fresh));
    const std::string& origin = predicted.classes[static_cast<std::size_t>(predicted.prediction[0])];
    const bool is_odd = predicted.flags[1] == foldspan::RowFlag::unlike_training;

    std::cout << "Saved and loaded " << model.summary().name << ", which gives origin " << origin << ".\n";
    return origin == "2" && is_odd;
}

}  // namespace

int main() try {
    std::vector<int> samples;
    std::vector<int> origins;
    for (int row = 0; row < row_count; ++row) {
        samples.push_back(row / 2);
        origins.push_back(row / 2 % 3);
    }
    const Eigen::MatrixXd spectra = simulate_spectra(origins);
    auto tensor = xt::xtensor<double, 2>::from_shape({row_count, channel_count});
    Eigen::Map<Eigen::MatrixXd>(tensor.data(), channel_count, row_count) = spectra.transpose();

    tbb::task_arena arena(2);
    const auto data = foldspan::Dataset::classification(foldspan::view(spectra), origins).grouped_by(samples);
    const auto result = arena.execute([&] { return compare_models(data); });
    std::cout << "From Eigen:\n";
    print(result);

    const auto same_data = foldspan::Dataset::classification(foldspan::view(tensor), origins).grouped_by(samples);
    const auto same_result = arena.execute([&] { return compare_models(same_data); });
    std::cout << "From xtensor:\n";
    print(same_result);

    const bool agree = result.models[0].metric("mcc").per_split == same_result.models[0].metric("mcc").per_split;
    return agree && arena.execute([&] { return deploy(data, spectra, "origins.json"); }) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
