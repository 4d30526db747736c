#include "models/trees/grower.hpp"

#include "base/parallel.hpp"

#include <cmath>

namespace foldspan::models::trees {

Impurity::Impurity(std::size_t classes)
    : class_counts_(classes),
      class_weights_(classes),
      class_scratch_(classes),
      codes_(classes * kernels::most_channels) {}

double* Impurity::make_room(kernels::CutSearch& node, std::size_t width) {
    channels_.resize(std::max(channels_.size(), node.size * width));
    node.channels = channels_.data();
    node.width = width;
    return channels_.data();
}

bool Impurity::describe_values(kernels::CutSearch& node) {
    const std::span samples(node.samples, node.size);
    // Measured from one of the targets and in units of their spread, neither offset nor scale costs digits.
    const double origin = samples[0].target;
    double weight = 0;
    double sum = 0;
    double spread = 0;
    for (const kernels::TreeSample& sample : samples) {
        weight += sample.weight;
        sum += sample.weight * (sample.target - origin);
        spread = std::max(spread, std::abs(sample.target - origin));
    }
    if (spread == 0) {
        return false;
    }
    node.weight = weight;
    const double mean = sum / weight;
    const double scale = 1 / std::max(spread, std::numeric_limits<double>::min());
    double* channels = make_room(node, 2);
    for (const kernels::TreeSample& sample : samples) {
        *channels++ = sample.weight;
        *channels++ = sample.weight * ((sample.target - origin - mean) * scale);
    }
    return true;
}

bool Impurity::describe_classes(kernels::CutSearch& node) {
    std::fill(class_counts_.begin(), class_counts_.end(), 0);
    for (const kernels::TreeSample& sample : std::span(node.samples, node.size)) {
        class_counts_[sample.label] += static_cast<Index>(sample.weight);
    }
    present_.clear();
    node.weight = 0;
    for (Index label = 0; label < class_counts_.size(); ++label) {
        class_weights_[label] = class_counts_[label];
        node.weight += class_weights_[label];
        if (class_counts_[label] > 0) {
            present_.push_back(label);
        }
    }
    if (present_.size() == 1) {
        return false;
    }
    code_classes<2>(node);
    return true;
}

template <std::size_t Width>
void Impurity::code_classes(kernels::CutSearch& node) {
    if constexpr (Width > kernels::most_channels) {
        node.width = 0;
        node.class_weights = class_weights_.data();
        node.class_scratch = class_scratch_.data();
        node.classes = class_weights_.size();
    } else if (present_.size() > Width) {
        code_classes<Width + 2>(node);
    } else {
        std::array<double, Width> centre{1};
        for (std::size_t i = 1; i < present_.size(); ++i) {
            centre[i] = -class_weights_[present_[i - 1]] / node.weight;
        }
        for (std::size_t i = 0; i < present_.size(); ++i) {
            double* code = &codes_[present_[i] * Width];
            std::copy(centre.begin(), centre.end(), code);
            if (i + 1 < present_.size()) {
                code[i + 1] += 1;
            }
        }
        double* channels = make_room(node, Width);
        for (const kernels::TreeSample& sample : std::span(node.samples, node.size)) {
            std::array<double, Width> code{};
            std::copy_n(&codes_[sample.label * Width], Width, code.begin());
            const double weight = sample.weight;
            for (const double channel : code) {
                *channels++ = weight * channel;
            }
        }
    }
}

namespace {

/// How much a cut lowers the weighted squared error, or with classes the Gini impurity. Unlike the gains that a search
/// compares, these can be added over nodes.
double impurity_gain(std::span<const kernels::TreeSample> left, std::span<const kernels::TreeSample> right,
                     std::size_t classes) {
    // Both impurities are squared errors, of the targets or of the classes' indicators.
    std::vector<double> differences(std::max<std::size_t>(classes, 1));
    const auto add_means = [&](std::span<const kernels::TreeSample> side, double sign) {
        double weight = sum_over(side, [&](const kernels::TreeSample& sample) { return sample.weight; });
        const double share = sign / weight;
        for (const kernels::TreeSample& sample : side) {
            differences[classes > 0 ? sample.label : 0] += share * sample.weight * (classes > 0 ? 1 : sample.target);
        }
        return weight;
    };
    const double left_weight = add_means(left, 1);
    const double right_weight = add_means(right, -1);
    return std::inner_product(differences.begin(), differences.end(), differences.begin(), 0.0) /
           (1 / left_weight + 1 / right_weight);
}

}  // namespace

Grower::Grower(const TreeProblem& problem, const TreeShape& shape)
    : problem_(problem),
      shape_(shape),
      kernels_(kernels::cut_kernels(problem.context->cpu)),
      impurity_(shape.classes),
      columns_(problem.ranks->variables.size()),
      node_{.narrow_ranks = problem.ranks->narrow.data(),
            .wide_ranks = problem.ranks->wide.empty() ? nullptr : problem.ranks->wide.data(),
            .rows = problem.ranks->rows,
            .bins = shape.bins,
            .row_bytes = problem.ranks->row_bytes(),
            .min_leaf = shape.min_leaf,
            .stop = &problem.context->stop},
      queries_{std::vector<Index>(problem.queries.size()), std::vector<Index>(problem.queries.size())} {}

std::size_t Grower::bytes(Features features, std::size_t classes) {
    const std::size_t channels = std::clamp<std::size_t>(classes + 1, 2, kernels::most_channels);
    return kernels::cut_key_bytes(features.rows) + features.cols * sizeof(Index) +
           features.rows * (2 * sizeof(TreeSample) + 2 * sizeof(Index) + channels * sizeof(double));
}

void Grower::grow(std::uint64_t seed, const LeafRule& leaf_rule, Tree& tree) {
    const std::size_t size = samples_[0].size();
    samples_[1].resize(std::max(samples_[1].size(), size));
    keys_.resize(std::max(keys_.size(), kernels::cut_key_bytes(size)));
    node_.keys = keys_.data();
    std::iota(queries_[0].begin(), queries_[0].end(), Index{0});

    tree.nodes.assign(1, {});
    tree.terms.clear();
    tree.gains.clear();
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
    const kernels::Cut cut = choose_cut(random);
    if (cut.left == 0) {
        return false;
    }

    const Tree::Node node{shape_.only_queried ? 0 : threshold(cut), cut.column, static_cast<Index>(tree.nodes.size())};
    tree.nodes[branch.node] = node;
    tree.nodes.emplace_back();
    tree.nodes.emplace_back();

    const Index left_queries =
        with_ranks(cut.column, [&](const auto* ranks, std::size_t step) { return divide(branch, cut, ranks, step); });
    if (problem_.queries.empty()) {
        const std::span<const TreeSample> divided(samples_[(branch.depth + 1) % 2].data() + branch.first, branch.size);
        tree.gains.resize(tree.nodes.size());
        tree.gains[branch.node] = impurity_gain(divided.first(cut.left), divided.subspan(cut.left), shape_.classes);
    }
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

kernels::Cut Grower::choose_cut(NodeRandom& random) {
    columns_.reset();
    auto columns = columns_.draw(shape_.columns, random);
    while (!columns.empty()) {
        const kernels::Cut cut = search(columns);
        problem_.context->throw_if_stopped();
        if (cut.left > 0) {
            return cut;
        }
        // An unlucky draw must not end the branch: go on with the next column that varies.
        do {
            columns = columns_.draw(1, random);
        } while (!columns.empty() && !varies(columns[0]));
    }
    return {};
}

kernels::Cut Grower::search(std::span<const Index> columns) const {
    // About a tenth of a millisecond, beside which starting a parallel loop is cheap.
    constexpr std::size_t worth_sharing = std::size_t{1} << 15U;
    if (!shape_.shares_nodes || node_.size * columns.size() < worth_sharing) {
        return kernels_.search(node_, columns.data(), columns.size());
    }
    const std::size_t group = kernels_.group_size(node_);
    std::vector<kernels::Cut> cuts(divided_up(columns.size(), group));
    const std::size_t parts = std::min(cuts.size(), 8 * current_threads());
    for_each_index(parts, [&](std::size_t part) {
        AlignedVector<std::byte> keys(kernels::cut_key_bytes(node_.size));
        kernels::CutSearch own = node_;
        own.keys = keys.data();
        for (std::size_t i = part * cuts.size() / parts; i < (part + 1) * cuts.size() / parts; ++i) {
            const std::span<const Index> rest = columns.subspan(i * group);
            cuts[i] = kernels_.search(own, rest.data(), std::min(group, rest.size()));
        }
    });
    kernels::Cut best;
    for (const kernels::Cut& cut : cuts) {
        best = kernels::beats(cut.gain, best) ? cut : best;
    }
    return best;
}

double Grower::threshold(const kernels::Cut& cut) const {
    return threshold_between(problem_.value(node_.samples[cut.below].row, cut.column),
                             problem_.value(node_.samples[cut.above].row, cut.column));
}

bool Grower::varies(Index column) const {
    const auto differs = [&](const auto* ranks, std::size_t step) {
        const auto first = ranks[node_.samples[0].row * step];
        return std::any_of(node_.samples, node_.samples + node_.size,
                           [&](const TreeSample& sample) { return ranks[sample.row * step] != first; });
    };
    problem_.context->throw_if_stopped();
    return with_ranks(column, differs);
}

template <class Rank>
Index Grower::divide(const Branch& branch, const kernels::Cut& cut, const Rank* ranks, std::size_t step) {
    const std::span samples(node_.samples, node_.size);
    const Rank below = ranks[samples[cut.below].row * step];
    const Rank above = ranks[samples[cut.above].row * step];

    // The order within each side is kept, and with it the order of all later sums.
    TreeSample* divided = samples_[(branch.depth + 1) % 2].data() + branch.first;
    std::size_t left = 0;
    std::size_t right = cut.left;
    for (const TreeSample& sample : samples) {
        const auto goes_right = static_cast<std::size_t>(ranks[sample.row * step] > below);
        divided[left + ((right - left) & (0 - goes_right))] = sample;
        left += 1 - goes_right;
        right += goes_right;
    }

    Index* out = queries_[(branch.depth + 1) % 2].data() + branch.first_query;
    const Index* rows = problem_.queries.data();
    const Index gap = above - below - 1;
    left = 0;
    right = branch.queries;
    for (const Index query : std::span(queries_[branch.depth % 2]).subspan(branch.first_query, branch.queries)) {
        // Only a rank in the gap between the two sides needs the value, which is far slower to fetch.
        const Index rank = ranks[rows[query] * step];
        auto goes_right = static_cast<std::size_t>(rank > below);
        if (rank - below - 1 < gap) [[unlikely]] {
            goes_right = problem_.value(rows[query], cut.column) > threshold(cut) ? 1 : 0;
        }
        out[left] = query;
        out[right - 1] = query;
        left += 1 - goes_right;
        right -= goes_right;
    }
    return static_cast<Index>(left);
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

}  // namespace foldspan::models::trees
