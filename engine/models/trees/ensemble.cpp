#include "models/trees/ensemble.hpp"

#include "base/indices.hpp"
#include "models/core/jobs.hpp"

#include <fmt/core.h>

#include <map>

namespace foldspan::models::trees {
namespace {

void require_rows(const TreeProblem& problem) {
    if (problem.train.empty()) {
        throw Error("trees need at least one training row");
    }
}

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
    explicit PreparedEnsembles(const Preparation& preparation)
        : features_(preparation.features),
          ranks_(preparation.features, preparation.stop),
          candidates_(preparation.candidates.begin(), preparation.candidates.end()) {}

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        for (Job& job : jobs) {
            attempt(job, [&] { serve(labels, job); });
        }
    }

private:
    void serve(const Labels& labels, const Job& job) const {
        const Split& split = *job.split;
        const TreeProblem problem{features_, &ranks_, labels, split.train, split.counts, split.test, &job.context};
        require_rows(problem);
        if (split.test.empty()) {
            return;
        }
        std::map<std::string, std::vector<Wanted>> families;
        const std::vector<std::size_t> wanted = wanted_candidates(job, candidates_.size());
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            const auto& ensemble = dynamic_cast<const Ensemble&>(candidates_[wanted[i]].learner());
            families[ensemble.family()].push_back({&ensemble, candidate_rows(job, i)});
        }
        for (auto& [name, family] : families) {
            serve_family(problem, family);
        }
    }

    Rows features_;
    Ranks ranks_;
    std::vector<Model> candidates_;
};

}  // namespace

std::unique_ptr<Fitted> Ensemble::train(const Training& training, Context& context) const {
    const Ranks ranks(training.features, context.stop);
    const std::vector<Index> rows = first_indices(training.features.rows);
    const std::vector<Index> once(training.counts.empty() ? rows.size() : 0, 1);
    const std::span<const Index> counts = training.counts.empty() ? std::span(once) : training.counts;
    const TreeProblem problem{training.features, &ranks, static_cast<const Labels&>(training), rows, counts, {},
                              &context};
    require_rows(problem);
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
    if (!preparation.steps.empty() || has_gaps(preparation.features)) {
        return nullptr;
    }
    return std::make_unique<PreparedEnsembles>(preparation);
}

bool Ensemble::shares_work_with(const Learner& other) const { return dynamic_cast<const Ensemble*>(&other) != nullptr; }

Footprint Ensemble::footprint(const Preparation& preparation) const {
    const Rows features = preparation.features;
    constexpr std::size_t leaf_bytes = 2 * sizeof(Tree::Node) + sizeof(Tree::Term) + sizeof(Index);
    const std::size_t row_bytes = (3 * std::max<std::size_t>(preparation.classes, 1) + 4) * sizeof(double);
    const std::size_t growing = Grower::bytes(features, preparation.classes) + 3 * features.rows * leaf_bytes;
    // A thread works with one grower, and its fit may keep another idle.
    return {.shared = Ranks::bytes(features), .per_call = 2 * growing + features.rows * row_bytes};
}

std::string Ensemble::family() const {
    SpecTree tree = spec_tree();
    tree.parameters.erase(tree.parameters.begin());
    return identity_of(tree);
}

void require_positive(std::string_view model, std::string_view setting, std::size_t value) {
    if (value == 0) {
        throw Error(fmt::format("{}: {} must be at least 1, not 0", model, setting));
    }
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
