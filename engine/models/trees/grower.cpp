#include "models/trees/grower.hpp"

namespace foldspan::trees {
namespace {

/// How many more columns to look at when none of those drawn can be cut.
constexpr std::size_t further_columns = 8;

/// Midway, but for a billionth of the gap: a value in the very middle then goes left in any unit of measurement.
double threshold_between(double low, double high) {
    const double threshold = std::midpoint(low, high) + (high / 2 - low / 2) * 2e-9;
    return threshold < high ? threshold : low;
}

/// Keeps the order within each side, so that sums do not depend on the ranks' numbers.
template <class Rank>
void divide_samples(std::span<const TreeSample> samples, const Rank* ranks, const Cut& cut, TreeSample* out) {
    const Rank last_left = ranks[samples[cut.below].row];
    std::size_t left = 0;
    std::size_t right = cut.left;
    for (const TreeSample& sample : samples) {
        const auto goes_right = static_cast<std::size_t>(ranks[sample.row] > last_left);
        out[left + ((right - left) & (0 - goes_right))] = sample;
        left += 1 - goes_right;
        right += goes_right;
    }
}

}  // namespace

Grower::Grower(const TreeProblem& problem, const TreeShape& shape)
    : problem_(problem),
      shape_(shape),
      kernels_(cut_kernels(problem.context->cpu)),
      impurity_(shape.classes),
      columns_(problem.features.cols),
      node_{.narrow_ranks = problem.ranks->narrow(),
            .wide_ranks = problem.ranks->wide(),
            .rows = problem.features.rows,
            .min_leaf = shape.min_leaf,
            .stop = &problem.context->stop},
      cuts_(std::max(shape.columns, further_columns)),
      queries_{std::vector<Index>(problem.queries.size()), std::vector<Index>(problem.queries.size())} {}

std::size_t Grower::bytes(Rows features, std::size_t classes) {
    const std::size_t channels = std::clamp<std::size_t>(classes + 1, 2, most_channels);
    return cut_key_bytes(features.rows) + features.cols * (sizeof(Cut) + sizeof(Index)) +
           features.rows * (2 * sizeof(TreeSample) + 2 * sizeof(Index) + channels * sizeof(double));
}

void Grower::grow(std::uint64_t seed, const LeafRule& leaf_rule, Tree& tree) {
    const std::size_t size = samples_[0].size();
    samples_[1].resize(std::max(samples_[1].size(), size));
    keys_.resize(std::max(keys_.size(), cut_key_bytes(size)));
    node_.keys = keys_.data();
    std::iota(queries_[0].begin(), queries_[0].end(), Index{0});

    tree.nodes.assign(1, {});
    tree.terms.clear();
    tree.leaf_starts.assign(1, 0);
    tree.query_leaves.resize(problem_.queries.size());
    pending_.assign(
        1, {.size = static_cast<Index>(size), .queries = static_cast<Index>(problem_.queries.size()), .seed = seed});
    while (!pending_.empty()) {
        const Branch branch = pending_.back();
        pending_.pop_back();
        if (!try_split(branch, tree)) {
            make_leaf(branch, leaf_rule, tree);
        }
    }
    problem_.context->throw_if_stopped();
}

bool Grower::try_split(const Branch& branch, Tree& tree) {
    const std::span<const TreeSample> samples(samples_[branch.depth % 2].data() + branch.first, branch.size);
    node_.samples = samples.data();
    node_.size = samples.size();
    const bool deep = shape_.max_depth > 0 && branch.depth >= shape_.max_depth;
    if (deep || samples.size() / 2 < shape_.min_leaf || !impurity_.describe(node_)) {
        return false;
    }
    NodeRandom random(branch.seed);
    const auto [cut, column] = choose_cut(random);
    if (column == Tree::no_column) {
        return false;
    }

    const Rows features = problem_.features;
    const Tree::Node node{
        threshold_between(features[samples[cut.below].row][column], features[samples[cut.above].row][column]), column,
        static_cast<Index>(tree.nodes.size())};
    tree.nodes[branch.node] = node;
    tree.nodes.emplace_back();
    tree.nodes.emplace_back();

    TreeSample* divided = samples_[(branch.depth + 1) % 2].data() + branch.first;
    if (node_.narrow_ranks != nullptr) {
        divide_samples(samples, node_.narrow_ranks + column * features.rows, cut, divided);
    } else {
        divide_samples(samples, node_.wide_ranks + column * features.rows, cut, divided);
    }
    const Index left_queries = divide_queries(branch, node);
    const Branch left{node.next,          branch.depth + 1, branch.first, cut.left,
                      branch.first_query, left_queries,     random.next()};
    const Branch right{node.next + 1,
                       branch.depth + 1,
                       branch.first + cut.left,
                       branch.size - cut.left,
                       branch.first_query + left_queries,
                       branch.queries - left_queries,
                       random.next()};
    for (const Branch& child : {right, left}) {
        if (child.queries > 0 || !shape_.only_queried) {
            pending_.push_back(child);
        }
    }
    return true;
}

std::span<const Cut> Grower::search(std::span<const Index> columns) {
    kernels_.search(node_, columns.data(), columns.size(), cuts_.data());
    problem_.context->throw_if_stopped();
    return {cuts_.data(), columns.size()};
}

Grower::Choice Grower::choose_cut(NodeRandom& random) {
    columns_.reset();
    auto columns = columns_.draw(shape_.columns, random);
    auto cuts = search(columns);
    std::size_t best = 0;
    double bar = -1;
    for (std::size_t i = 0; i < cuts.size(); ++i) {
        const bool better = cuts[i].gain > bar;
        best = better ? i : best;
        bar = better ? cuts[i].gain * (1 + cut_tie) : bar;
    }
    if (bar >= 0) {
        return {cuts[best], columns[best]};
    }
    // An unlucky draw must not end the branch: take the next column that can be cut.
    while (!(columns = columns_.draw(further_columns, random)).empty()) {
        cuts = search(columns);
        for (std::size_t i = 0; i < cuts.size(); ++i) {
            if (cuts[i].gain >= 0) {
                return {cuts[i], columns[i]};
            }
        }
    }
    return {};
}

Index Grower::divide_queries(const Branch& branch, const Tree::Node& node) {
    const Index* queries = queries_[branch.depth % 2].data() + branch.first_query;
    Index* out = queries_[(branch.depth + 1) % 2].data() + branch.first_query;
    Index left = 0;
    Index right = branch.queries;
    for (Index i = 0; i < branch.queries; ++i) {
        const Index query = queries[i];
        const double value = problem_.features[problem_.queries[query]][node.column];
        const auto goes_right = static_cast<Index>(value > node.threshold);
        out[left] = query;
        out[right - 1] = query;
        left += 1 - goes_right;
        right -= goes_right;
    }
    return left;
}

void Grower::make_leaf(const Branch& branch, const LeafRule& leaf_rule, Tree& tree) {
    const auto leaf = static_cast<Index>(tree.leaf_starts.size() - 1);
    tree.nodes[branch.node].next = leaf;
    leaf_rule({samples_[branch.depth % 2].data() + branch.first, branch.size}, tree.terms);
    tree.leaf_starts.push_back(static_cast<Index>(tree.terms.size()));
    for (Index i = 0; i < branch.queries; ++i) {
        tree.query_leaves[queries_[branch.depth % 2][branch.first_query + i]] = leaf;
    }
}

}  // namespace foldspan::trees
