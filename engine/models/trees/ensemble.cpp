#include "models/trees/ensemble.hpp"

#include "base/text.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/jobs.hpp"
#include "models/core/logits.hpp"

namespace foldspan::models::trees {
namespace {

/// The bins of a set that one saved number holds.
constexpr std::size_t set_word = 32;

void require_no_gaps(Features features) {
    refuse_if(has_gaps(features), "these trees cannot use missing features; put the step impute before the model");
}

/// A leaf is saved as column 0, and the columns count from 1.
Operator save_tree(const Tree& tree) {
    Operator saved{"tree", {{"leaf_starts", as_array(tree.leaf_starts)}, {"outputs", {}}, {"values", {}}}};
    for (const Tree::Node& node : tree.nodes) {
        saved.arrays["thresholds"].push_back(node.threshold);
        saved.arrays["columns"].push_back(node.column == Tree::no_column ? 0 : node.column + 1);
        saved.arrays["next"].push_back(node.next);
    }
    for (const auto& set : tree.sets) {
        for (std::size_t first = 0; first < set.size(); first += set_word) {
            saved.arrays["sets"].push_back(static_cast<double>((set >> first & decltype(set)(UINT32_MAX)).to_ulong()));
        }
    }
    for (const Tree::Term& term : tree.terms) {
        saved.arrays["outputs"].push_back(term.output);
        saved.arrays["values"].push_back(term.value);
    }
    return saved;
}

Tree load_tree(const Operator& saved, const Loading& loading, const Binning& binning) {
    const std::size_t variables = binning.variables.empty() ? loading.columns : binning.variables.size();
    const std::vector<Index> outputs = saved.indices("outputs", loading.outputs);
    const std::vector<double>& values = saved.array("values", outputs.size());
    Tree tree{.leaf_starts = saved.indices("leaf_starts", outputs.size() + 1)};
    for (std::size_t term = 0; term < outputs.size(); ++term) {
        tree.terms.push_back({outputs[term], values[term]});
    }
    const std::vector<Index> columns = saved.indices("columns", variables + 1);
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
    if (saved.arrays.contains("sets")) {
        constexpr std::size_t words = kernels::bin_count / set_word;
        const std::vector<Index> sets = saved.indices("sets", std::size_t{1} << set_word);
        saved.require(!binning.variables.empty() && sets.size() == words * columns.size(), "sets");
        tree.sets.resize(columns.size());
        for (std::size_t i = 0; i < sets.size(); ++i) {
            tree.sets[i / words] |= std::bitset<kernels::bin_count>(sets[i]) << i % words * set_word;
        }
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
    Binning binning;
    std::vector<double> gains;  ///< For each column, over all trees. They are not saved.

    void predict(Rows features, MutableRows out) const override {
        if (trees.back().sets.empty()) {
            require_no_gaps(features);
        }
        // Each tree serves a batch of rows while it is in the cache.
        for_each_chunk(features.rows, 256, [&](std::size_t first, std::size_t end) {
            Matrix bins(end - first, binning.variables.size());
            for (std::size_t i = 0; i < bins.rows() * bins.cols(); ++i) {
                bins.data()[i] = binning.bin_of(i % bins.cols(), features[first + i / bins.cols()]);
            }
            std::fill_n(out[first].data(), (end - first) * out.cols, 0.0);
            for (const Tree& tree : trees) {
                for (std::size_t row = first; row < end; ++row) {
                    const std::span<const double> values = bins.cols() > 0 ? bins[row - first] : features[row];
                    tree.add_leaf_to(tree.leaf_of(values), out[row]);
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
        Operator saved{name,
                       {{"link", {static_cast<double>(link)}}, {"rounds", {static_cast<double>(rounds)}}},
                       mapped(trees, save_tree),
                       binning.variables.empty() ? 1U : 2U};
        binning.save(saved);
        return saved;
    }
};

/// A candidate, and where its predictions go.
struct Wanted {
    const Ensemble* ensemble = nullptr;
    std::size_t rounds = 0;
    MutableRows out{};
};

/// Grows the longest ensemble of one family, and reads off the others on the way.
void serve_family(const TreeProblem& problem, std::vector<Wanted>& family) {
    std::ranges::sort(family, {}, &Wanted::rounds);
    const Ensemble& longest = *family.back().ensemble;
    const Link link = longest.link(problem.labels.task());
    Matrix sums(problem.queries.size(), family.back().out.cols);
    auto next = family.begin();
    longest.grow(problem, family.back().rounds, [&](const Tree& tree, std::size_t rounds) {
        for (std::size_t query = 0; query < sums.rows(); ++query) {
            tree.add_leaf_to(tree.query_leaves[query], sums[query]);
        }
        for (; next != family.end() && next->rounds == rounds; ++next) {
            std::copy_n(sums.data(), sums.rows() * sums.cols(), next->out.data);
            for (std::size_t query = 0; query < sums.rows(); ++query) {
                apply_link(link, next->out[query], rounds);
            }
        }
        return true;
    });
}

class PreparedEnsembles final : public JobByJob {
public:
    PreparedEnsembles(const Preparation& preparation, const FeatureColumns* columns,
                      std::vector<const Ensemble*> ensembles)
        : features_(features_of(preparation)),
          ranks_(features_, columns, preparation.stop),
          owners_(preparation.candidates.begin(), preparation.candidates.end()),
          ensembles_(std::move(ensembles)) {}

private:
    void serve(const Labels& labels, Job& job) const override {
        if (job.split->test.empty()) {
            return;
        }
        const TreeProblem problem{features_, &ranks_, labels, job.split, &job.context, job.split->test};
        std::map<std::string, std::vector<Wanted>> families;
        for (std::size_t i = 0; const Ensemble* ensemble : wanted_of(job, ensembles_)) {
            families[ensemble->one_fit()].push_back({ensemble, ensemble->rounds(problem), candidate_rows(job, i++)});
        }
        for (auto& [name, family] : families) {
            serve_family(problem, family);
        }
    }

    Features features_;
    Ranks ranks_;
    std::vector<Model> owners_;
    std::vector<const Ensemble*> ensembles_;
};

void name_bins(SpecTree& tree, const std::map<std::string, bool>& is_binned) {
    using Setting = std::pair<std::string, std::string>;
    auto& settings = tree.parameters;
    const auto place = std::ranges::find(settings, "min_leaf", &Setting::first);
    if (is_binned.contains(tree.name) && place != settings.end()) {
        if (is_binned.at(tree.name) && !contains(settings, "bins", &Setting::first)) {
            settings.insert(place + 1, setting("bins", most_bins));
        }
        std::erase(settings, Setting("bins", "0"));
    }
    for (SpecTree& child : tree.children) {
        name_bins(child, is_binned);
    }
}

}  // namespace

std::unique_ptr<Fitted> load_ensemble(const Operator& saved, const Loading& loading) {
    auto model = std::make_unique<FittedEnsemble>();
    model->name = saved.name;
    model->link = static_cast<Link>(saved.index("link", static_cast<std::size_t>(Link::softmax) + 1));
    model->rounds = saved.index("rounds", saved.children.size() + 1);
    saved.require(model->rounds > 0, "rounds");
    model->binning = saved.version > 1 ? Binning::load(saved, loading.columns) : Binning();
    model->trees =
        mapped(saved.children, [&](const Operator& tree) { return load_tree(tree, loading, model->binning); });
    return model;
}

Ensemble::Ensemble(SpecTree tree, Traits traits, std::size_t bins, Levels levels)
    : BuiltInLearner(std::move(tree), std::move(traits), bins > 0 ? "binned trees" : "trees"),
      bins_(bins),
      levels_(levels) {
    refuse_if(bins == 1, "{}: with bins=1 no column can be cut. Give 2 or more, or 0 to try every cut",
              spec_tree().name);
}

std::unique_ptr<Fitted> Ensemble::train(const Training& training, Context& context) const {
    if (!traits().accepts_gaps) {
        require_no_gaps(training.features);
    }
    const Ranks ranks(training.features, bins_ > 0 ? training.columns.get() : nullptr, context.stop);
    const Split all = whole_split(training);
    const TreeProblem problem{training.features, &ranks, static_cast<const Labels&>(training), &all, &context};
    auto model = std::make_unique<FittedEnsemble>();
    model->name = spec_tree().name;
    model->link = link(training.task());
    model->rounds = rounds(problem);
    std::vector<double> gains(ranks.variables.size());
    model->binning = grow(problem, model->rounds, [&](const Tree& tree, std::size_t /*rounds*/) {
        model->trees.push_back(
            {.nodes = tree.nodes, .terms = tree.terms, .leaf_starts = tree.leaf_starts, .sets = tree.sets});
        for (std::size_t node = 0; node < tree.gains.size(); ++node) {
            if (tree.nodes[node].column != Tree::no_column) {
                gains[tree.nodes[node].column] += tree.gains[node];
            }
        }
        return true;
    });
    for (std::size_t i = 0; const Variable& variable : ranks.variables) {
        model->gains.insert(model->gains.end(), variable.width, gains[i++] / static_cast<double>(variable.width));
    }
    return model;
}

Binning Ensemble::grow(TreeProblem problem, std::size_t rounds, const TreeSink& sink) const {
    const Split weighing = without_weightless(problem.labels, *problem.split);
    problem.split = &weighing;
    if (bins_ == 0) {
        grow_trees(problem, rounds, sink);
        return {};
    }
    BinnedProblem binned(problem, bins_, levels_);
    grow_trees(binned.view(), rounds, sink);
    return std::move(binned.binning);
}

std::unique_ptr<Prepared> Ensemble::prepare(const Preparation& preparation) const {
    if (!preparation.steps.empty() || (!traits().accepts_gaps && has_gaps(features_of(preparation)))) {
        return nullptr;
    }
    return std::make_unique<PreparedEnsembles>(preparation, bins_ > 0 ? preparation.columns.get() : nullptr,
                                               kin_of(this, preparation));
}

Footprint Ensemble::footprint(const Preparation& preparation) const {
    const FeatureColumns* columns = bins_ > 0 ? preparation.columns.get() : nullptr;
    const Rows shape{nullptr, preparation.features.rows, variables_of(columns, preparation.features.cols).size()};
    const std::size_t row_bytes =
        (3 * std::max<std::size_t>(preparation.classes, 1) + 4) * sizeof(double) + (bins_ > 0 ? 5 * shape.cols : 0);
    return {.shared = Ranks::bytes(shape),
            .per_call = growing_bytes(shape, preparation.classes) + shape.rows * row_bytes};
}

std::size_t Ensemble::growing_bytes(Rows shape, std::size_t classes) const {
    // A thread works with one grower, and its fit may keep another idle.
    return 2 * (Grower::bytes(shape, classes) + 3 * shape.rows * Tree::leaf_bytes);
}

std::string Ensemble::one_fit() const {
    SpecTree tree = spec_tree();
    std::erase_if(tree.parameters,
                  [](const auto& setting) { return setting.first == "trees" && setting.second != "auto"; });
    return identity_of(tree);
}

Model with_bins_settled(const Model& model, const Dataset& data) {
    const std::vector<Variable> variables = variables_of(data.columns().get(), data.matrix().cols);
    // All candidates of one name are settled alike, since one identity stands for them.
    std::map<std::string, bool> is_binned;
    for (const Model& part : models_within(model)) {
        if (const auto* trees = dynamic_cast<const Ensemble*>(&part.learner())) {
            is_binned[trees->spec_tree().name] |=
                trees->with_bins(most_bins) && trees->prefers_bins(data.matrix().rows, variables);
        }
    }
    SpecTree tree = model.spec_tree();
    name_bins(tree, is_binned);
    const auto settle = [&](std::vector<Step>& /*steps*/, Model& last) {
        if (const auto* trees = dynamic_cast<const Ensemble*>(&last.learner())) {
            last = trees->with_bins(is_binned[trees->spec_tree().name] ? most_bins : 0).value_or(last);
        }
    };
    return tree == model.spec_tree() ? model
                                     : with_edited_steps(model, settle).with_spec_tree(tree).named(model.name());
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
