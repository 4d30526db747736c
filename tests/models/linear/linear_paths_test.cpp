#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/serving.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <cmath>
#include <limits>
#include <numeric>

namespace foldspan::test {
namespace {

enum class Trouble { none, duplicates, constant_in_training, offsets, outlier, held_out_outlier, collinear, units };

constexpr std::array troubles{Trouble::none,      Trouble::duplicates, Trouble::constant_in_training,
                              Trouble::offsets,   Trouble::outlier,    Trouble::held_out_outlier,
                              Trouble::collinear, Trouble::units};

struct Shape {
    std::size_t rows;
    std::size_t cols;
};

constexpr std::array<Shape, 6> shapes{{{7, 19}, {33, 34}, {41, 150}, {30, 30}, {45, 1}, {150, 13}}};

/// Row 0 is held out of every split, and row 1 is in most.
double troubled(Trouble trouble, const Matrix& noise, std::size_t row, std::size_t col) {
    const double value = noise[row][col];
    const double position = static_cast<double>(col) / static_cast<double>(noise.cols());
    switch (trouble) {
        case Trouble::duplicates:
            return noise[row / 2][col / 2];
        case Trouble::constant_in_training:
            return col % 3 == 1 && row > 0 ? 0.1 : value;
        case Trouble::offsets:
            return value + 1e9 * (1 + position);
        case Trouble::outlier:
            return row == 1 ? 1e5 * value : value;
        case Trouble::held_out_outlier:
            return row == 0 ? 1e9 * value : value;
        case Trouble::collinear:
            return noise[row][0] * std::sin(3 * position + 1) + noise[row][noise.cols() / 2] * position + 1e-5 * value;
        case Trouble::units:
            return value * std::pow(10, 8 * position - 4);
        default:
            return value;
    }
}

Dataset troubled_data(Shape shape, Trouble trouble, std::size_t classes, Random& random) {
    const Matrix noise = normal_matrix(shape.rows, shape.cols, random);
    Matrix features(shape.rows, shape.cols);
    std::vector<int> labels(shape.rows);
    std::vector<double> values(shape.rows);
    for (std::size_t row = 0; row < shape.rows; ++row) {
        for (std::size_t col = 0; col < shape.cols; ++col) {
            features[row][col] = troubled(trouble, noise, row, col);
        }
        values[row] = noise[row][0] + resample::normal(random) + (trouble == Trouble::offsets ? 1e8 : 0);
        labels[row] = static_cast<int>(
            row < classes ? row : random.below(static_cast<Index>(classes + 1)) % std::max<std::size_t>(classes, 1));
    }
    return classes > 0 ? classes_of(std::move(features), labels) : values_of(std::move(features), values);
}

/// A fold; an inner fold; a bootstrap draw; a short past; and a fold that also tests training rows, some twice.
std::vector<Split> varied_splits(Index rows, Random& random) {
    std::vector<std::vector<Index>> counts(5, std::vector<Index>(rows));
    std::vector<std::vector<Index>> tests(5);
    for (Index row = 0; row < rows; ++row) {
        counts[0][row] = row % 10 > 0 ? 1 : 0;
        counts[1][row] = row % 4 > 0 ? 1 : 0;
        ++counts[2][1 + random.below(rows - 1)];
        counts[3][row] = row > 0 && row <= 1 + rows / 3 ? 1 : 0;
        counts[4][row] = counts[0][row];
        tests[4].push_back(random.below(rows));
    }
    for (Index row = 0; row < rows; ++row) {
        for (std::size_t i = 0; i < 4; ++i) {
            if (counts[i][row] == 0 && (i != 1 || row % 8 == 4)) {
                tests[i].push_back(row);
            }
        }
    }
    std::vector<Split> splits;
    splits.reserve(counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i) {
        splits.push_back(split_of(counts[i], tests[i]));
    }
    return splits;
}

std::vector<Setup> all_setups(std::size_t classes) {
    const std::vector<double> few{1e-4, 1};
    // With duplicate rows, rounding the data alone moves ridge by about 1e-16 over the relative alpha.
    const std::vector<double> many{1e-9, 1e-8, 1e-6, 1e-4, 0.01, 1};
    const std::vector<double> components{1, 2, 4, 9};
    std::vector<std::vector<Model>> families{ridges(few), ridges(many, {.relative = true}),
                                             pls_models(components, classes)};
    if (classes > 0) {
        families.push_back(ridges(few, {.balance = true}));
        families.push_back(pls_models(components, classes, true));
    } else {
        families.push_back(ridges(std::vector{1e-3, 0.01, 0.1, 1.0, 10.0, 100.0}));
    }
    std::vector<Setup> setups;
    for (const auto& models : families) {
        setups.push_back({models});
        setups.push_back({.models = models, .scaled = true});
        setups.push_back({.models = models, .single_use = true});
    }
    return setups;
}

std::string described(const Setup& setup) {
    return std::string(setup.single_use ? "once: " : "") + (setup.scaled ? "scale | " : "") +
           setup.models.back().name();
}

/// The largest difference as a share of the targets' spread, or of the prediction's distance from them if larger.
double relative_error(const Served& actual, const Served& expected, const Labels& labels) {
    double worst = actual.failure.empty() && expected.failure.empty() ? 0 : 1;
    for (std::size_t row = 0; row < expected.out.rows(); ++row) {
        double size = target_spread(labels);
        for (const double value : expected.out[row]) {
            size = std::max(size, std::abs(value - (labels.classes > 0 ? 0 : labels.targets[1])));
        }
        worst = std::max(worst, max_difference(actual.out[row], expected.out[row]) / size);
    }
    return worst;
}

/// Returns the number of fallbacks.
std::size_t check_equal_to_plain(const Dataset& data, const Setup& setup, std::span<const Split> splits) {
    INFO(described(setup));
    const Labels labels = data.observations().labels();
    const auto actual = serve(*fast(setup, data.features(), labels), setup.models.size(), labels, splits);
    const auto expected = serve(*plain(setup, data.features(), labels), setup.models.size(), labels, splits);
    std::size_t fallbacks = 0;
    for (std::size_t split = 0; split < splits.size(); ++split) {
        CAPTURE(split);
        CHECK(relative_error(actual[split], expected[split], labels) < 1e-6);
        fallbacks += actual[split].notes.fallbacks;
    }
    return fallbacks;
}

TEST_CASE("every linear fast path equals the plain refit, on any shape, split and troubled data") {
    Random random(1, "linear paths");
    for (const Shape shape : shapes) {
        for (const Trouble trouble : troubles) {
            for (const std::size_t classes : {0, 3}) {
                INFO(shape.rows, " x ", shape.cols, ", trouble ", static_cast<int>(trouble), ", classes ", classes);
                const Dataset data = troubled_data(shape, trouble, classes, random);
                const std::vector<Split> splits = varied_splits(static_cast<Index>(shape.rows), random);
                for (const Setup& setup : all_setups(classes)) {
                    check_equal_to_plain(data, setup, splits);
                }
            }
        }
    }
}

TEST_CASE("linear fast paths need no fallback on sound data, at any CPU level and across tiles") {
    Random random(2, "linear paths");
    for (const Shape shape : {Shape{140, 290}, Shape{9000, 11}}) {
        const Dataset data = troubled_data(shape, Trouble::offsets, 3, random);
        const std::vector<Split> splits = varied_splits(static_cast<Index>(shape.rows), random);
        for (const CpuLevel cpu : {CpuLevel::baseline, CpuLevel::avx2, CpuLevel::avx512}) {
            for (Setup setup : all_setups(3)) {
                setup.cpu = cpu;
                setup.models.erase(setup.models.begin());
                if (cpu_supports(cpu) && !setup.single_use && (cpu == default_cpu_level() || !setup.scaled)) {
                    CHECK(check_equal_to_plain(data, setup, std::span(splits).subspan(1, 2)) == 0);
                }
            }
        }
    }
}

TEST_CASE("a held-out outlier that swamps the shared sums sends a linear fit to the plain path, which is counted") {
    Random random(3, "linear paths");
    for (const Shape shape : {shapes[2], shapes[5]}) {
        const Dataset data = troubled_data(shape, Trouble::held_out_outlier, 0, random);
        const Split fold = varied_splits(static_cast<Index>(shape.rows), random).front();
        for (const Setup& setup : all_setups(0)) {
            INFO(described(setup));
            CHECK((setup.single_use || serve_fast(setup, data, fold).notes.fallbacks == 1));
        }
    }
}

TEST_CASE("held-out targets are never read by a linear model, and other held-out rows move it by rounding at most") {
    Random random(4, "linear paths");
    for (const Shape shape : {shapes[2], shapes[5]}) {
        for (const std::size_t classes : {0, 3}) {
            const Dataset data = troubled_data(shape, Trouble::none, classes, random);
            const Labels labels = data.observations().labels();
            for (Split split : varied_splits(static_cast<Index>(shape.rows), random)) {
                split.test = {0};
                std::vector<double> hidden(shape.rows, std::numeric_limits<double>::quiet_NaN());
                Matrix changed = normal_matrix(shape.rows, shape.cols, random);
                std::ranges::transform(changed[10], changed[10].begin(), [](double value) { return 100 * value; });
                std::ranges::copy(data.features()[0], changed[0].begin());
                for (const Index row : split.train) {
                    hidden[row] = labels.targets[row];
                    std::ranges::copy(data.features()[row], changed[row].begin());
                }
                Labels blind = labels;
                blind.targets = hidden;
                for (const Setup& setup : all_setups(classes)) {
                    INFO(described(setup));
                    const auto served_on = [&](Rows features, const Labels& known) {
                        return serve(*fast(setup, features, known), setup.models.size(), known, {&split, 1}).front();
                    };
                    const Served expected = served_on(data.features(), labels);
                    CHECK(max_difference(served_on(data.features(), blind).values(), expected.values()) == 0);
                    CHECK(relative_error(served_on(changed.view(), blind), expected, labels) < 1e-9);
                }
            }
        }
    }
}

TEST_CASE("a linear job has the same bits whatever its block-mates and its place among them") {
    Random random(5, "linear paths");
    for (const Shape shape : {shapes[2], Shape{2500, 13}}) {
        const Dataset data = troubled_data(shape, Trouble::none, 4, random);
        const Labels labels = data.observations().labels();
        const std::vector<Split> kinds = varied_splits(static_cast<Index>(shape.rows), random);
        std::vector<std::size_t> order(17);
        std::ranges::generate(order, [&] { return random.below(5); });
        std::vector<Split> block(order.size());
        std::ranges::transform(order, block.begin(), [&](std::size_t kind) { return kinds[kind]; });
        for (const Setup& setup : all_setups(4)) {
            INFO(described(setup));
            const auto prepared = fast(setup, data.features(), labels);
            const auto together = serve(*prepared, setup.models.size(), labels, block);
            for (std::size_t i = 0; i < block.size(); ++i) {
                const auto alone = serve(*prepared, setup.models.size(), labels, {&block[i], 1});
                CHECK(max_difference(together[i].values(), alone.front().values()) == 0);
            }
        }
    }
}

TEST_CASE("a linear job has the same bits on 1, 2 and 7 threads") {
    const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 7);
    Random random(6, "linear paths");
    // Both are large enough for the shared work to be split between threads.
    for (const Shape shape : {Shape{520, 530}, Shape{14000, 9}}) {
        const Dataset data = troubled_data(shape, Trouble::none, 0, random);
        const Split fold = varied_splits(static_cast<Index>(shape.rows), random).front();
        for (const Setup& setup : {Setup{{ridge(), ridge({.alpha = 2})}}, Setup{{pls()}}}) {
            const auto served_on = [&](int threads) {
                return tbb::task_arena(threads).execute([&] { return serve_fast(setup, data, fold); });
            };
            const Served alone = served_on(1);
            CHECK(max_difference(served_on(2).values(), alone.values()) == 0);
            CHECK(max_difference(served_on(7).values(), alone.values()) == 0);
        }
    }
}

TEST_CASE("a linear job gets just the candidates that it asks for") {
    Random random(7, "linear paths");
    const std::vector<std::size_t> wanted{1};
    for (const Shape shape : {shapes[2], shapes[5]}) {
        const Dataset data = troubled_data(shape, Trouble::none, 0, random);
        const Labels labels = data.observations().labels();
        const Split fold = varied_splits(static_cast<Index>(shape.rows), random).front();
        for (const Setup& setup : all_setups(0)) {
            Served served{.out = Matrix(fold.test.size(), 1)};
            Job job{.split = &fold, .candidates = wanted, .out = served.out.mutable_view()};
            fast(setup, data.features(), labels)->predict(labels, {&job, 1});
            CHECK(relative_error(served, serve_plain({{setup.models[1]}, setup.scaled}, data, fold), labels) < 1e-9);
        }
    }
}

TEST_CASE("every linear path stops on request, and a job that cannot be fitted fails alone") {
    Random random(8, "linear paths");
    std::stop_source source;
    source.request_stop();
    for (const Shape shape : {shapes[2], shapes[5]}) {
        const Dataset data = troubled_data(shape, Trouble::none, 0, random);
        const Labels labels = data.observations().labels();
        const std::vector<Split> splits{{.test = {0}}, varied_splits(static_cast<Index>(shape.rows), random).front()};
        for (const Setup& setup : all_setups(0)) {
            const auto prepared = fast(setup, data.features(), labels);
            const auto served = serve(*prepared, setup.models.size(), labels, splits);
            CHECK_CONTAINS(served[0].failure, "no training rows");
            CHECK(served[1].failure.empty());

            Matrix out = served[1].out;
            Job job{.split = &splits[1], .context = {.stop = source.get_token()}, .out = out.mutable_view()};
            CHECK_THROWS_AS(prepared->predict(labels, {&job, 1}), Stopped);
            CHECK_THROWS_AS(
                prepare({.features = data.features(), .candidates = setup.models, .stop = source.get_token()}),
                Stopped);
        }
    }
}

}  // namespace
}  // namespace foldspan::test
