#include "data/checks.hpp"
#include "io/reading.hpp"
#include "support/datasets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace foldspan::test {
namespace {

enum class Kind { measured, discrete, sorted, separable, dated, rare, numbered, skewed, mixed, designed, count };

/// A table without any fault. Its rows are independent, and its target depends on its first columns.
class OrdinaryTable {
public:
    explicit OrdinaryTable(std::size_t seed)
        : kind_(static_cast<Kind>(seed % static_cast<std::size_t>(Kind::count))), random_(seed) {
        rows = std::array<std::size_t, 5>{24, 60, 150, 400, 1200}.at(random_.below(5));
        cols = std::array<std::size_t, 6>{2, 3, 5, 8, 16, 40}.at(random_.below(6));
        const bool needs_classes = kind_ == Kind::sorted || kind_ == Kind::separable || kind_ == Kind::rare;
        classes_ = needs_classes || random_.below(2) == 0 ? 2 + random_.below(3) : 0;
    }

    std::string text() {
        const Matrix noise = normal_matrix(rows, cols + 1, random_);
        std::vector<std::string> lines = mapped(rows, [&](std::size_t row) { return line(row, noise[row]); });
        if (kind_ == Kind::sorted) {
            std::ranges::stable_sort(lines, {}, [](const std::string& one) { return one.back(); });
        }
        std::string header = kind_ == Kind::dated ? "date," : "";
        for (std::size_t col = 0; col < cols; ++col) {
            header += kind_ == Kind::numbered
                          ? fmt::format("Q{},", col + 1)
                          : std::string(1 + col / 26, static_cast<char>('A' + col % 26)) + "_value,";
        }
        return header + (kind_ == Kind::numbered ? "age,y\n" : "y\n") + joined(lines);
    }

    [[nodiscard]] std::size_t features() const { return cols + (kind_ == Kind::numbered ? 1 : 0); }

    std::size_t rows;
    std::size_t cols;

private:
    std::string line(std::size_t row, std::span<const double> noise) {
        const double signal = noise[0] + noise[1] / 2 + noise[cols];
        const std::size_t label = label_of(row, signal);
        std::string cells = kind_ == Kind::dated
                                ? fmt::format("{}-{:02}-{:02},", 2020 + row / 336, 1 + row / 28 % 12, 1 + row % 28)
                                : "";
        for (std::size_t col = 0; col < cols; ++col) {
            cells += fmt::format("{:.4g},", cell(row, col, noise[col], label));
        }
        cells += kind_ == Kind::numbered ? fmt::format("{},", 18 + random_.below(60)) : "";
        return cells + (classes_ > 0 ? fmt::format("kind {}", label) : fmt::format("{:.3f}", 10 + signal));
    }

    [[nodiscard]] std::size_t label_of(std::size_t row, double signal) const {
        if (kind_ == Kind::rare) {
            return row % (rows / 3) == 1 ? 1 : 0;
        }
        const auto count = static_cast<double>(classes_);
        return static_cast<std::size_t>(count * std::erfc(-signal / 2) / 2);
    }

    [[nodiscard]] double cell(std::size_t row, std::size_t col, double noise, std::size_t label) const {
        switch (kind_) {
            case Kind::discrete:
                return col % 2 == 0 ? static_cast<double>(noise > 0) : std::round(noise);
            case Kind::separable:
                return noise + (col % 3 == 0 ? 12.0 * static_cast<double>(label) : 0);
            case Kind::numbered:
                return std::clamp(std::round(3 + noise), 1.0, 5.0);
            case Kind::skewed:
                return std::floor(std::exp(2 * noise));
            case Kind::mixed:
                return col % 2 == 0 ? std::round(170 + 10 * noise) : noise / 100;
            case Kind::designed:
                return col < 2 ? noise : static_cast<double>(row / (1 + col % 5) % 3);
            default:
                return noise;
        }
    }

    Kind kind_;
    Random random_;
    std::size_t classes_;
};

TEST_CASE("no check stops or changes an ordinary table") {
    for (std::size_t seed = 0; seed < 400; ++seed) {
        OrdinaryTable table(seed);
        INFO("seed ", seed, ", ", table.rows, " x ", table.cols);
        CHECK(error_of([&] {
                  const Dataset data = data::checked_for(read_text(table.text()), KFold{});
                  CHECK_MESSAGE(data.source().findings->mended.none(), notices_of(data));
                  CHECK(data.matrix().rows == table.rows);
                  CHECK(data.matrix().cols == table.features());
                  CHECK(data.observations().groups.empty());
              }) == "");
    }
}

TEST_CASE("a row of sums is found at either end of a tall table") {
    constexpr std::size_t rows = 25'000;
    Random random(2);
    std::array<std::size_t, 3> sums{};
    std::string body;
    for (std::size_t cell = 0; cell < 3 * rows; ++cell) {
        const std::size_t value = random.below(100'000);
        sums.at(cell % 3) += value;
        body += fmt::format("{}{}", value, cell % 3 == 2 ? '\n' : ',');
    }
    const std::string total = fmt::format("{},{},{}\n", sums[0], sums[1], sums[2]);
    for (const std::string& lines : {body, total + body, body + total}) {
        CHECK(read_text("a,b,y\n" + lines).matrix().rows == rows);
    }
}

TEST_CASE("a caller's own matrix is checked when they ask") {
    Random random(1);
    Matrix features = normal_matrix(40, 3, random);
    std::vector<double> targets;
    for (std::size_t row = 0; row < features.rows(); ++row) {
        features[row][0] = static_cast<double>(row);
        targets.push_back(features[row][1] + features[row][2]);
    }
    const Dataset own = values_of(features, targets);
    CHECK(data::checked_for(own, KFold{}).matrix().cols == 3);
    CHECK(checked(own).matrix().cols == 2);
    CHECK(checked(own).observations().targets == targets);
    CHECK(checked(own, {"counters"}).matrix().cols == 3);
    targets[5] = -999;
    CHECK_ERROR(checked(values_of(features, targets)), "-999");
}

}  // namespace

}  // namespace foldspan::test
