#include "kernels/per_level/lane_sort.hpp"
#include "models/trees/grower.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"

#include <cmath>
#include <set>

namespace foldspan::models::trees {
namespace {

using Samples = std::vector<TreeSample>;

/// The weighted sum of squares about the mean: of the targets, or of the 0/1 class columns, which is Gini impurity.
double impurity_of(const Samples& samples, std::size_t classes) {
    std::vector<double> sums(std::max<std::size_t>(classes, 1));
    double weight = 0;
    double squares = 0;
    for (const TreeSample& sample : samples) {
        const double value = classes > 0 ? 1 : sample.target;
        sums[sample.label] += sample.weight * value;
        squares += sample.weight * value * value;
        weight += sample.weight;
    }
    for (const double sum : sums) {
        squares -= sum * sum / weight;
    }
    return squares;
}

/// Checks a tree against a search that tries every cut by its definition.
struct BruteForce {
    Rows features;
    TreeShape shape;

    [[nodiscard]] std::array<Samples, 2> sides(const Samples& samples, std::size_t column, double threshold) const {
        std::array<Samples, 2> parts;
        for (const TreeSample& sample : samples) {
            parts[features[sample.row][column] > threshold ? 1 : 0].push_back(sample);
        }
        return parts;
    }

    [[nodiscard]] double cost(const std::array<Samples, 2>& parts) const {
        if (std::min(parts[0].size(), parts[1].size()) < shape.min_leaf) {
            return INFINITY;
        }
        return impurity_of(parts[0], shape.classes) + impurity_of(parts[1], shape.classes);
    }

    [[nodiscard]] std::set<double> values(const Samples& samples, std::size_t column) const {
        std::set<double> distinct;
        for (const TreeSample& sample : samples) {
            distinct.insert(features[sample.row][column]);
        }
        return distinct;
    }

    void check(const Tree& tree, Index at, const Samples& samples) const {
        double best = INFINITY;
        for (std::size_t column = 0; column < features.cols; ++column) {
            for (const double value : values(samples, column)) {
                best = std::min(best, cost(sides(samples, column, value)));
            }
        }
        const Tree::Node& node = tree.nodes[at];
        if (node.column == Tree::no_column) {
            CHECK((std::isinf(best) || impurity_of(samples, shape.classes) < 1e-12));
            return;
        }
        const auto parts = sides(samples, node.column, node.threshold);
        CHECK(cost(parts) <= best + 1e-9);
        const double middle = (*values(parts[0], node.column).rbegin() + *values(parts[1], node.column).begin()) / 2;
        CHECK(std::abs(node.threshold - middle) < 1e-7);
        check(tree, node.next, parts[0]);
        check(tree, node.next + 1, parts[1]);
    }
};

Tree grow_tree(Rows features, const Samples& samples, const TreeShape& shape, CpuLevel cpu) {
    Context context{.cpu = cpu};
    const Ranks ranks(features, nullptr, context.stop);
    const TreeProblem problem{.features = features, .ranks = &ranks, .context = &context};
    Grower grower(problem, shape);
    grower.samples() = samples;
    Tree tree;
    grower.grow(1, [](auto /*leaf*/, auto& /*terms*/) {}, tree);
    return tree;
}

TEST_CASE("trees: every cut is the best of all, at every CPU level") {
    Random random(1, "cuts");
    for (const Index classes : {0U, 0U, 0U, 2U, 2U, 3U, 4U, 5U, 9U, 16U, 25U, 40U}) {
        CAPTURE(classes);
        Matrix features = test::normal_matrix(30 + random.below(50), 1 + random.below(11), random);
        Samples samples;
        for (Index row = 0; row < features.rows(); ++row) {
            for (std::size_t col = 1; col < features.cols(); col += 2) {
                features[row][col] = std::round(features[row][col]);
            }
            if (row % 7 != 0) {
                samples.push_back(
                    {resample::normal(random), 1.0 + random.below(3), row, classes > 0 ? random.below(classes) : 0});
            }
        }
        const TreeShape shape{.classes = classes, .columns = features.cols(), .min_leaf = 1 + random.below(3)};
        for (const CpuLevel cpu : {CpuLevel::baseline, CpuLevel::avx2, CpuLevel::avx512}) {
            if (cpu_supports(cpu)) {
                BruteForce{features.view(), shape}.check(grow_tree(features.view(), samples, shape, cpu), 0, samples);
            }
        }
    }
}

TEST_CASE("trees: sharing a node's columns between threads changes no cut, also where columns tie") {
    Random random(3, "shared nodes");
    for (const auto& [rows, cols] : std::vector<std::array<Index, 2>>{{1500, 45}, {66'000, 9}}) {
        Matrix features = test::normal_matrix(rows, cols, random);
        Samples samples;
        for (Index row = 0; row < rows; ++row) {
            for (std::size_t col = 3; col < cols; ++col) {
                features[row][col] = col % 4 == 0 ? 1 : features[row][col % 3];
            }
            samples.push_back({features[row][1] + resample::normal(random), 1, row, 0});
        }
        for (const CpuLevel cpu : {CpuLevel::baseline, default_cpu_level()}) {
            TreeShape shape{.columns = cols, .max_depth = 2};
            const Tree alone = grow_tree(features.view(), samples, shape, cpu);
            shape.shares_nodes = true;
            const Tree shared = grow_tree(features.view(), samples, shape, cpu);
            CHECK(alone.nodes.size() == 7);
            CHECK(std::ranges::equal(alone.nodes, shared.nodes, [](const Tree::Node& a, const Tree::Node& b) {
                return a.column == b.column && a.threshold == b.threshold;
            }));
        }
    }
}

TEST_CASE("trees: a step is found on both sides of the limits of 16 bits") {
    struct Size {
        Index rows;
        Index copies;
    };
    for (const Size size : {Size{65535, 1}, Size{65536, 1}, Size{65537, 1}, Size{40000, 2}}) {
        CAPTURE(size.rows);
        Matrix features(size.rows, 2);
        Samples samples;
        Random random(size.rows);
        for (Index row = 0; row < size.rows; ++row) {
            const Index value = row * 7919 % size.rows;
            features[row][0] = random.uniform();
            features[row][1] = value;
            samples.insert(samples.end(), size.copies, {value + 3 > size.rows ? 1.0 : 0.0, 1, row, 0});
        }
        const Tree tree = grow_tree(features.view(), samples, {.columns = 2}, default_cpu_level());
        CHECK(tree.nodes.size() == 3);
        CHECK(tree.nodes[0].column == 1);
        CHECK(std::abs(tree.nodes[0].threshold - (size.rows - 2.5)) < 1e-6);
    }
}

TEST_CASE("trees: the sorting network sorts every length") {
    Random random(2);
    for (std::size_t size = 1; size < 9000; size += size < 140 ? 1 : size / 3) {
        std::vector<std::uint32_t> items(size + 8);
        std::generate(items.begin(), items.end(), [&] { return random.below(5000); });
        std::vector expected(items.begin(), items.end() - 8);
        std::sort(expected.begin(), expected.end());
        kernels::lane_sort::sort(items.data(), size, {});
        items.resize(size);
        CHECK_MESSAGE(items == expected, size);
    }
}

TEST_CASE("trees: ranks order any doubles, and equal values share one") {
    const std::vector<double> rising{-1e308, -1, -5e-324, 0, 5e-324, 1e-300, 1, 1 + 0x1p-52, 1 + 0x1p-51, 1e308};
    Matrix features(600, 1);
    for (std::size_t row = 0; row < features.rows(); ++row) {
        features[row][0] = rising[row * 7 % 10];
    }
    features[9][0] = -0.0;
    const Ranks ranks(features.view(), nullptr, {});
    for (std::size_t row = 0; row < features.rows(); ++row) {
        CHECK(ranks.narrow[row] == 1 + row * 7 % 10);
    }
}

TEST_CASE("trees: a node's columns are distinct, and do not depend on earlier nodes") {
    ColumnDraw reused(12);
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        NodeRandom first(seed);
        NodeRandom second(seed);
        ColumnDraw fresh(12);
        reused.reset();
        const auto columns = reused.draw(1 + seed % 12, first);
        const auto expected = fresh.draw(1 + seed % 12, second);
        CHECK(std::equal(columns.begin(), columns.end(), expected.begin(), expected.end()));
        CHECK(std::set(columns.begin(), columns.end()).size() == 1 + seed % 12);
    }
}

}  // namespace
}  // namespace foldspan::models::trees
