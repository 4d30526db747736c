#include "base/parallel.hpp"
#include "models/core/training.hpp"
#include "models/trees/histograms.hpp"
#include "models/trees/losses.hpp"

#include <cmath>
#include <ranges>
#include <utility>

namespace foldspan::models::trees {
namespace {

/// The rows that one thread moves. Sums are whole numbers, so no bit depends on how many parts there are.
struct Part {
    std::vector<Index> rows{};  ///< Those that shape the tree, then those that only follow it.
    std::vector<Index> spare{};
};

struct Leaf {
    LeafSums sums{};
    Index node = 0;
    std::size_t depth = 0;
    // In each part.
    std::vector<std::span<Index>> rows{};
    std::vector<std::span<Index>> followers{};  ///< Rows that were not drawn, and queries.
};

/// Leaves in `rows` those that go left, and returns the others. Rising rows stay rising, which suits the caches.
std::span<Index> divide(std::span<Index>& rows, const std::uint16_t* bins, const std::uint8_t* goes_right,
                        Index* spare) {
    std::size_t left = 0;
    std::size_t right = 0;
    for (const Index row : rows) {
        const std::size_t side = goes_right[bins[row]];
        rows[left] = spare[right] = row;
        left += 1 - side;
        right += side;
    }
    std::copy_n(spare, right, rows.subspan(left).begin());
    return std::exchange(rows, rows.first(left)).subspan(left);
}

class NewtonGrower {
public:
    NewtonGrower(const TreeProblem& problem, const BoostOptions& options, std::span<TreeSample> samples, Loss& loss)
        : problem_(problem), options_(options), samples_(samples), loss_(loss) {
        std::exclusive_scan(drawn_.begin(), drawn_.end(), std::back_inserter(first_copies_), std::size_t{0});
    }

    Tree operator()(Index output, Random random) {
        Tree tree{.nodes = {{}}, .leaf_starts = {0}, .gains = {0}, .sets = {{}}};
        std::vector<Leaf> open;
        open.push_back(root(output, random));
        std::vector<Leaf> done;
        for (std::size_t count = 1; !open.empty();) {
            // Without a limit on the leaves, going deep first holds the fewest histograms.
            const auto gain = [](const Leaf& leaf) { return leaf.sums.cut.gain; };
            const auto next = options_.leaves > 0 ? std::ranges::max_element(open, {}, gain) : open.end() - 1;
            Leaf leaf = std::move(*next);
            open.erase(next);
            if (leaf.sums.cut.gain > 0 && count != options_.leaves) {
                split(std::move(leaf), ++count != options_.leaves, tree, open);
                continue;
            }
            tree.nodes[leaf.node].next = static_cast<Index>(done.size());
            tree.terms.push_back({output, search_.count_in(leaf.sums.total) > 0 ? options_.rate * step_of(leaf) : 0});
            tree.leaf_starts.push_back(static_cast<Index>(tree.terms.size()));
            search_.release(leaf.sums);
            done.push_back(std::move(leaf));
        }
        apply(tree, done, loss_.scores(output));
        return tree;
    }

private:
    /// A part's share of some items.
    [[nodiscard]] auto share(auto items, std::size_t part) const {
        const std::size_t first = items.size() * part / parts_.size();
        return items.subspan(first, items.size() * (part + 1) / parts_.size() - first);
    }

    Leaf root(Index output, Random& random) {
        std::vector<double> tops(parts_.size());
        for_each_index(parts_.size(), [&](std::size_t part) {
            loss_.aim(output, share(samples_, part));
            tops[part] = most_of(share(samples_, part), [](const TreeSample& one) { return std::abs(one.target); });
        });
        // The log loss's slope is a probability p, and its curvature p (1 - p).
        const bool is_log = problem_.labels.classes > 0;
        const double factor = 1 / damping_of(loss_.outputs().size());
        search_.start_tree(options_.features, random.next(), std::ranges::max(tops) * rows_.copies(),
                           (is_log ? factor / 4 : 1) * rows_.copies());

        const std::vector<std::span<Index>> none(parts_.size());
        Leaf leaf{.rows = none, .followers = none};
        std::vector<BinSums> totals(parts_.size());
        for_each_index(parts_.size(), [&, seed = random.next()](std::size_t part) {
            leaf.rows[part] = draw_rows(part, seed);
            leaf.followers[part] = std::span(parts_[part].rows).subspan(leaf.rows[part].size());
            BinSums total{};
            for (const Index row : leaf.rows[part]) {
                const double size = std::abs(samples_[row].target);
                const double weight = weights_[row];
                total += search_.set(row, weight * samples_[row].target,
                                     weight * (is_log ? factor * size * (1 - size) : 1), drawn_[row]);
            }
            totals[part] = total;
            search_.gather(leaf.rows[part], roots_[part], options_.rows < 1 || roots_[part].size == 0);
        });
        leaf.sums.total = std::accumulate(totals.begin(), totals.end(), BinSums{});
        search_.examine(roots_, leaf.sums, nullptr);
        return leaf;
    }

    std::span<Index> draw_rows(std::size_t part, std::uint64_t seed) {
        std::vector<Index>& rows = parts_[part].rows;
        const std::span<const Index> trained = share(std::span(problem_.split->train), part);
        const std::span<const Index> queries = share(problem_.queries, part);
        rows.assign(trained.begin(), trained.end());
        std::size_t left_out = 0;
        if (options_.rows < 1) {
            for (const Index row : trained) {
                // Each copy of a row is drawn by itself.
                drawn_[row] = sum_over(problem_.split->counts[row], [&](std::size_t copy) {
                    const double share =
                        static_cast<double>(NodeRandom(seed + first_copies_[row] + copy).next()) * 0x1p-64;
                    return share < options_.rows ? 1U : 0U;
                });
            }
            left_out = std::ranges::stable_partition(rows, [&](Index row) { return drawn_[row] > 0; }).size();
        }
        append(rows, queries);
        parts_[part].spare.resize(rows.size());
        return std::span(rows).first(trained.size() - left_out);
    }

    void split(Leaf left, bool has_room, Tree& tree, std::vector<Leaf>& open) {
        const auto [set, right_total] = search_.right_of(left.sums);
        const Index variable = search_.variable_of(left.sums);
        const auto node = static_cast<Index>(tree.nodes.size());
        tree.nodes[left.node] = {0, variable, node};
        tree.sets[left.node] = set;
        tree.gains[left.node] = search_.gain_of(left.sums);
        tree.nodes.resize(node + 2);
        tree.sets.resize(node + 2);
        tree.gains.resize(node + 2);

        std::vector<kernels::Histogram> whole = std::exchange(left.sums.histograms, {});
        left.sums = {left.sums.total - right_total};
        left.node = node;
        ++left.depth;
        Leaf right = left;
        right.sums.total = right_total;
        ++right.node;
        const bool goes_on = has_room && left.depth != options_.max_depth;
        Leaf& small = search_.count_in(left.sums.total) < search_.count_in(right.sums.total) ? left : right;
        Leaf& large = &small == &left ? right : left;
        std::array<std::uint8_t, kernels::bin_count> goes_right{};
        std::ranges::generate(goes_right, [&bits = set, bin = 0U]() mutable { return bits[bin++]; });
        const std::uint16_t* bins = &problem_.ranks->narrow[variable * problem_.ranks->rows];
        for_each_index(parts_.size(), [&](std::size_t part) {
            right.rows[part] = divide(left.rows[part], bins, goes_right.data(), parts_[part].spare.data());
            right.followers[part] = divide(left.followers[part], bins, goes_right.data(), parts_[part].spare.data());
            search_.gather(small.rows[part].first(goes_on ? small.rows[part].size() : 0), gathered_[part]);
        });
        // Only the smaller side is added up. The other is what then remains of the whole.
        large.sums.histograms = std::move(whole);
        if (goes_on) {
            search_.examine(gathered_, small.sums, &large.sums);
        }
        for (Leaf* child : {&large, &small}) {
            if (child->sums.cut.gain == 0) {
                search_.release(child->sums);
            }
            open.push_back(std::move(*child));
        }
    }

    [[nodiscard]] double step_of(const Leaf& leaf) const {
        if (options_.quantile == 0) {
            return search_.newton_step(leaf.sums.total, options_.l2 * unit_);
        }
        std::vector<TreeSample> samples;
        for (const Index row : std::views::join(leaf.rows)) {
            samples.push_back({.weight = drawn_[row] * weights_[row], .row = row});
        }
        return loss_.best_step(0, samples);
    }

    void apply(Tree& tree, std::span<const Leaf> leaves, std::span<double> scores) const {
        tree.query_leaves.resize(problem_.queries.size());
        for_each_index(parts_.size(), [&](std::size_t part) {
            for (Index leaf = 0; leaf < leaves.size(); ++leaf) {
                const double step = tree.terms[leaf].value;
                std::ranges::for_each(leaves[leaf].rows[part], [&](Index row) { scores[row] += step; });
                for (const Index row : leaves[leaf].followers[part]) {
                    if (row < scores.size()) {
                        scores[row] += step;
                    } else {
                        tree.query_leaves[row - scores.size()] = leaf;
                    }
                }
            }
        });
    }

    static constexpr std::size_t rows_for_a_thread = 8192;

    const TreeProblem& problem_;
    const BoostOptions& options_;
    std::span<TreeSample> samples_;
    Loss& loss_;
    RowWeights rows_{problem_.labels, *problem_.split, options_.balance};
    double unit_ =
        rows_.copies() / rows_.total();  ///< Gives the weights a mean of 1, which the search's limits assume.
    std::vector<double> weights_ =
        mapped(samples_.size(), [this](std::size_t row) { return unit_ * rows_.copy_weight(row); });
    std::vector<Index> drawn_ = problem_.split->counts;  ///< The copies of each row that shape this tree.
    std::vector<std::size_t> first_copies_;
    HistogramSearch search_{problem_, options_.min_leaf, options_.l2* unit_};
    std::vector<Part> parts_{std::clamp<std::size_t>(samples_.size() / rows_for_a_thread, 1, current_threads())};
    std::vector<GatheredRows> roots_{parts_.size()};
    std::vector<GatheredRows> gathered_{parts_.size()};
};

}  // namespace

GrowTree newton_grower(const TreeProblem& problem, const BoostOptions& options, std::span<TreeSample> samples,
                       Loss& loss) {
    return NewtonGrower(problem, options, samples, loss);
}

}  // namespace foldspan::models::trees
