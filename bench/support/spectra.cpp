#include "support/spectra.hpp"

#include "base/matrix.hpp"
#include "resample/random.hpp"

namespace foldspan::bench {
namespace {

constexpr std::size_t peak_count = 30;

Matrix peak_shapes(std::size_t cols, Random& random) {
    Matrix shapes(peak_count, cols);
    for (std::size_t peak = 0; peak < peak_count; ++peak) {
        const double centre = random.uniform();
        const double width = 0.005 + 0.045 * random.uniform();
        for (std::size_t col = 0; col < cols; ++col) {
            const double distance = (static_cast<double>(col) / static_cast<double>(cols) - centre) / width;
            shapes[peak][col] = 1 / (1 + distance * distance);
        }
    }
    return shapes;
}

}  // namespace

Dataset spectra(std::size_t rows, std::size_t cols, std::size_t classes, std::uint64_t seed) {
    Random random(seed, "spectra");
    const Matrix shapes = peak_shapes(cols, random);
    const auto features = std::make_shared<Matrix>(rows, cols);
    std::vector<int> labels(rows);
    std::vector<double> values(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        const auto spectrum = (*features)[row];
        const double offset = 0.05 * resample::normal(random);
        const double slope = 0.05 * resample::normal(random) / static_cast<double>(cols);
        for (std::size_t col = 0; col < cols; ++col) {
            spectrum[col] = offset + slope * static_cast<double>(col) + 0.01 * resample::normal(random);
        }
        const std::size_t label = classes > 0 ? row % classes : peak_count;
        labels[row] = static_cast<int>(label);
        values[row] = 0.5 * resample::normal(random);
        for (std::size_t peak = 0; peak < peak_count; ++peak) {
            const double deviation = resample::normal(random) + (peak == label ? 2.5 : 0);
            values[row] += peak < 4 ? deviation : 0;
            for (std::size_t col = 0; col < cols; ++col) {
                spectrum[col] += (0.5 + 0.1 * deviation) * shapes[peak][col];
            }
        }
    }
    const MatrixView matrix = view(features->data(), rows, cols);
    return classes > 0 ? Dataset::classification(matrix, labels, features)
                       : Dataset::regression(matrix, std::move(values), features);
}

}  // namespace foldspan::bench
