#include "models/trees/ensemble.hpp"

#include "models/core/jobs.hpp"
#include "models/core/logits.hpp"
#include "models/core/training.hpp"

namespace foldspan::models::trees {
namespace {

/// A leaf is saved as column 0, and the columns count from 1.
Operator save_tree(const Tree& tree) {
    Operator saved{"tree", {{"leaf_starts", as_array(tree.leaf_starts)}, {"outputs", {}}, {"values", {}}}};
    for (const Tree::Node& node : tree.nodes) {
        saved.arrays["thresholds"].push_back(node.threshold);
        saved.arrays["columns"].push_back(node.column == Tree::no_column ? 0 : node.column + 1);
        saved.arrays["next"].push_back(node.next);
    }
    for (const Tree::Term& term : tree.terms) {
        saved.arrays["outputs"].push_back(term.output);
        saved.arrays["values"].push_back(term.value);
    }
    return saved;
}

Tree load_tree(const Operator& saved, const Loading& loading) {
    const std::vector<Index> outputs = saved.indices("outputs", loading.outputs);
    const std::vector<double>& values = saved.array("values", outputs.size());
    Tree tree{.leaf_starts = saved.indices("leaf_starts", outputs.size() + 1)};
    for (std::size_t term = 0; term < outputs.size(); ++term) {
        tree.terms.push_back({outputs[term], values[term]});
    }
    const std::vector<Index> columns = saved.indices("columns", loading.columns + 1);
    const std::vector<double>& thresholds = saved.array("thresholds", columns.size());
    const std::vector<Index> next = saved.indices("next", columns.size());
    saved.require(!columns.empty() && next.size() == columns.size(), "next");
    for (std::size_t node = 0; node < columns.size(); ++node) {
        const bool is_leaf = columns[node] == 0;
        // Children follow their parent, so no path can loop.
        saved.require(
            is_leaf ? next[node] + 1 < tree.leaf_starts.size() : next[node] > node && next[node] + 1 < next.size(),
            "next");
        tree.nodes.push_back({thresholds[node], is_leaf ? Tree::no_column : columns[node] - 1, next[node]});
    }
    return tree;
}

void apply_link(Link link, std::span<double> sums, std::size_t rounds) {
    if (link == Link::softmax) {
        to_probabilities(sums);
    } else if (link == Link::mean) {
        for (double& sum : sums) {
            sum /= static_cast<double>(rounds);
        }
    }
}

struct FittedEnsemble final : FittedData {
    std::string name;
    std::vector<Tree> trees;
    Link link = Link::sum;
    std::size_t rounds = 0;
    std::vector<double> gains;  ///< For each column, over all trees. They are not saved.

    void predict(Rows features, MutableRows out) const override {
        require_no_gaps(features);
        // Each tree serves a batch of rows while it is in the cache.
        constexpr std::size_t batch = 256;
        for_each_index(divided_up(features.rows, batch), [&](std::size_t index) {
            const std::size_t first = index * batch;
            const std::size_t end = std::min(features.rows, first + batch);
            std::fill_n(out[first].data(), (end - first) * out.cols, 0.0);
            for (const Tree& tree : trees) {
                for (std::size_t row = first; row < end; ++row) {
                    tree.add_leaf_to(tree.leaf_of(features[row]), out[row]);
                }
            }
            for (std::size_t row = first; row < end; ++row) {
                apply_link(link, out[row], rounds);
            }
        });
    }

    void explain(FeatureVectors& vectors) const override {
        const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
        vectors.impurity_gain = mapped(gains, [total](double gain) { return gain / total; });
    }

    [[nodiscard]] Operator save() const override {
        return {name,
                {{"link", {static_cast<double>(link)}}, {"rounds", {static_cast<double>(rounds)}}},
                mapped(trees, save_tree)};
    }
};

/// A candidate, and where its predictions go.
struct Wanted {
    const Ensemble* ensemble = nullptr;
    MutableRows out{};
};

/// Grows the longest ensemble of one family, and reads off the others on the way.
void serve_family(const TreeProblem& problem, std::vector<Wanted>& family) {
    std::sort(family.begin(), family.end(),
              [](const Wanted& a, const Wanted& b) { return a.ensemble->rounds() < b.ensemble->rounds(); });
    const Ensemble& longest = *family.back().ensemble;
    const Link link = longest.link(problem.labels.task());
    Matrix sums(problem.queries.size(), family.back().out.cols);
    auto next = family.begin();
    longest.grow(problem, [&](const Tree& tree, std::size_t rounds) {
        for (std::size_t query = 0; query < sums.rows(); ++query) {
            tree.add_leaf_to(tree.query_leaves[query], sums[query]);
        }
        for (; next != family.end() && next->ensemble->rounds() == rounds; ++next) {
            std::copy_n(sums.data(), sums.rows() * sums.cols(), next->out.data);
            for (std::size_t query = 0; query < sums.rows(); ++query) {
                apply_link(link, next->out[query], rounds);
            }
        }
    });
}

class PreparedEnsembles final : public Prepared {
public:
    PreparedEnsembles(const Preparation& preparation, std::vector<const Ensemble*> ensembles)
        : features_(features_of(preparation)),
          ranks_(features_, preparation.stop),
          owners_(preparation.candidates.begin(), preparation.candidates.end()),
          ensembles_(std::move(ensembles)) {}

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        for (Job& job : jobs) {
            attempt(job, [&] { serve(labels, job); });
        }
    }

private:
    void serve(const Labels& labels, const Job& job) const {
        if (job.split->test.empty()) {
            return;
        }
        std::map<std::string, std::vector<Wanted>> families;
        const std::vector<std::size_t> wanted = wanted_candidates(job, ensembles_.size());
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            const Ensemble* ensemble = ensembles_[wanted[i]];
            families[ensemble->series()].push_back({ensemble, candidate_rows(job, i)});
        }
        for (auto& [name, family] : families) {
            serve_family({features_, &ranks_, labels, job.split, &job.context, job.split->test}, family);
        }
    }

    Features features_;
    Ranks ranks_;
    std::vector<Model> owners_;
    std::vector<const Ensemble*> ensembles_;
};

}  // namespace

std::unique_ptr<Fitted> load_ensemble(const Operator& saved, const Loading& loading) {
    auto model = std::make_unique<FittedEnsemble>();
    model->name = saved.name;
    model->link = static_cast<Link>(saved.index("link", static_cast<std::size_t>(Link::softmax) + 1));
    model->rounds = saved.index("rounds", saved.children.size() + 1);
    saved.require(model->rounds > 0, "rounds");
    model->trees = mapped(saved.children, [&](const Operator& tree) { return load_tree(tree, loading); });
    return model;
}

std::unique_ptr<Fitted> Ensemble::train(const Training& training, Context& context) const {
    const Ranks ranks(training.features, context.stop);
    const Split all = whole_split(training);
    const TreeProblem problem{training.features, &ranks, static_cast<const Labels&>(training), &all, &context};
    auto model = std::make_unique<FittedEnsemble>();
    model->name = spec_tree().name;
    model->link = link(training.task());
    model->rounds = rounds();
    model->gains.resize(training.features.cols);
    grow(problem, [&](const Tree& tree, std::size_t /*rounds*/) {
        model->trees.push_back({tree.nodes, tree.terms, tree.leaf_starts});
        for (std::size_t node = 0; node < tree.gains.size(); ++node) {
            if (tree.nodes[node].column != Tree::no_column) {
                model->gains[tree.nodes[node].column] += tree.gains[node];
            }
        }
    });
    return model;
}

std::unique_ptr<Prepared> Ensemble::prepare(const Preparation& preparation) const {
    if (!preparation.steps.empty() || has_gaps(features_of(preparation))) {
        return nullptr;
    }
    return std::make_unique<PreparedEnsembles>(preparation, kin_of(this, preparation));
}

Footprint Ensemble::footprint(const Preparation& preparation) const {
    const Rows features = preparation.features;
    constexpr std::size_t leaf_bytes = 2 * sizeof(Tree::Node) + sizeof(Tree::Term) + sizeof(Index);
    const std::size_t row_bytes = (3 * std::max<std::size_t>(preparation.classes, 1) + 4) * sizeof(double);
    const std::size_t growing = Grower::bytes(features, preparation.classes) + 3 * features.rows * leaf_bytes;
    // A thread works with one grower, and its fit may keep another idle.
    return {.shared = Ranks::bytes(features), .per_call = 2 * growing + features.rows * row_bytes};
}

std::string Ensemble::series() const {
    SpecTree tree = spec_tree();
    tree.parameters.erase(tree.parameters.begin());
    return identity_of(tree);
}

double mean_target(std::span<const TreeSample> samples) {
    // Measured from the first, equal targets give exactly their value.
    const double origin = samples[0].target;
    double sum = 0;
    double weight = 0;
    for (const TreeSample& sample : samples) {
        sum += sample.weight * (sample.target - origin);
        weight += sample.weight;
    }
    return origin + sum / weight;
}

}  // namespace foldspan::models::trees
