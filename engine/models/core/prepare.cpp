#include "models/core/prepare.hpp"

#include "base/text.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/chain.hpp"
#include "models/core/jobs.hpp"
#include "models/core/parameters.hpp"

namespace foldspan::models {
namespace {

/// Candidates that one Prepared serves.
struct Family {
    std::vector<std::size_t> members;  ///< Rising indices among all candidates.
    std::unique_ptr<Prepared> prepared{};

    [[nodiscard]] std::vector<Model> models(std::span<const Model> candidates) const {
        return mapped(members, [&](std::size_t member) { return candidates[member]; });
    }
};

std::vector<Family> families_of(std::span<const Model> candidates) {
    std::vector<Family> families;
    for (std::size_t index = 0; index < candidates.size(); ++index) {
        const auto kin = std::ranges::find_if(families, [&](const Family& family) {
            return candidates[family.members.front()].learner().shares_work_with(candidates[index].learner());
        });
        if (kin == families.end()) {
            families.push_back({{index}});
        } else {
            kin->members.push_back(index);
        }
    }
    return families;
}

/// What one job wants from one family.
struct Share {
    std::vector<std::size_t> members{};    ///< Indices within the family.
    std::vector<std::size_t> positions{};  ///< Where each goes in the job's output.
    Matrix out{};
};

Share share_of(const Job& job, const Family& family, std::size_t candidates) {
    Share share;
    const std::vector<std::size_t> wanted = wanted_candidates(job, candidates);
    for (std::size_t member = 0; member < family.members.size(); ++member) {
        const auto found = std::ranges::lower_bound(wanted, family.members[member]);
        if (found != wanted.end() && *found == family.members[member]) {
            share.members.push_back(member);
            share.positions.push_back(static_cast<std::size_t>(found - wanted.begin()));
        }
    }
    share.out = Matrix(share.members.size() * job.split->test.size(), job.out.cols);
    return share;
}

/// Several families behind one face.
class Families final : public Prepared, public SharesSplits {
public:
    Families(std::vector<Family> families, std::size_t candidates)
        : families_(std::move(families)), candidates_(candidates) {}

    [[nodiscard]] std::size_t block_width() const override {
        const auto width = [](const Family& family) { return family.prepared->block_width(); };
        return std::max<std::size_t>(most_of(families_, width), 1);
    }

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        share_out(jobs, [&](const Prepared& prepared, std::span<Job> parts, std::span<const Index> /*places*/) {
            prepared.predict(labels, parts);
        });
    }

    [[nodiscard]] std::size_t targets_at_once(const Targets& targets) const override {
        return std::ranges::min(
            mapped(families_, [&](const Family& own) { return models::targets_at_once(*own.prepared, targets); }));
    }

    void predict_targets(const Targets& targets, std::span<Job> jobs) const override {
        share_out(jobs, [&](const Prepared& prepared, std::span<Job> parts, std::span<const Index> places) {
            models::predict_targets(prepared, {gather(targets.labels, places), targets.in_run}, parts);
        });
    }

private:
    /// Serves parts of the jobs at these places.
    using Serve = std::function<void(const Prepared&, std::span<Job> parts, std::span<const Index> places)>;

    void share_out(std::span<Job> jobs, const Serve& predict) const {
        for (const Family& family : families_) {
            std::vector<Share> shares =
                mapped(jobs, [&](const Job& job) { return share_of(job, family, candidates_); });
            const std::vector<Index> places = indices_where(jobs.size(), [&](Index place) {
                return jobs[place].failure.empty() && !shares[place].members.empty();
            });
            std::vector<Job> parts = mapped(places, [&](Index place) {
                Job part = child_of(jobs[place]);
                part.candidates = shares[place].members;
                part.vectors = shares[place].positions.front() == 0 ? part.vectors : nullptr;
                part.out = shares[place].out.mutable_view();
                return part;
            });
            if (!parts.empty()) {
                predict(*family.prepared, parts, places);
            }
            for (std::size_t i = 0; i < parts.size(); ++i) {
                Job& job = jobs[places[i]];
                const std::vector<std::size_t>& positions = shares[places[i]].positions;
                absorb(job, parts[i]);
                for (std::size_t member = 0; member < positions.size(); ++member) {
                    const Rows rows = candidate_rows(parts[i], member);
                    std::copy_n(rows.data, rows.rows * rows.cols, candidate_rows(job, positions[member]).data);
                }
            }
        }
    }

    std::vector<Family> families_;
    std::size_t candidates_;
};

/// Applies the leading row-wise steps to all rows, once, and prepares the rest on the result.
class AfterRowWise final : public Prepared, public OffersUnlisted, public SharesSplits {
public:
    AfterRowWise(Preparation preparation, std::size_t leading)
        : leading_(preparation.steps.first(leading), preparation) {
        preparation.steps = preparation.steps.subspan(leading);
        rest_ = prepare(leading_.after(std::move(preparation)));
    }

    [[nodiscard]] std::size_t block_width() const override { return rest_->block_width(); }
    void predict(const Labels& labels, std::span<Job> jobs) const override {
        rest_->predict(labels, jobs);
        for (const Job& job : jobs) {
            if (job.vectors != nullptr) {
                leading_.chain.explain(*job.vectors);
            }
        }
    }

    [[nodiscard]] std::unique_ptr<Prepared> unlisted(const Labels& labels, bool by_units) const override {
        return models::unlisted(rest_.get(), labels, by_units);
    }

    [[nodiscard]] std::size_t targets_at_once(const Targets& targets) const override {
        return models::targets_at_once(*rest_, targets);
    }

    void predict_targets(const Targets& targets, std::span<Job> jobs) const override {
        models::predict_targets(*rest_, targets, jobs);
    }

private:
    LeadingSteps leading_;
    std::unique_ptr<Prepared> rest_;
};

bool needs_doubles(const Preparation& preparation) {
    return features_of(preparation).doubles() == nullptr &&
           std::ranges::any_of(preparation.candidates,
                               [](const Model& model) { return may_prepare_on_doubles(model.learner()); });
}

}  // namespace

std::size_t targets_at_once(const Prepared& prepared, const Targets& targets) {
    const auto* sharing = dynamic_cast<const SharesSplits*>(&prepared);
    return sharing != nullptr && targets.in_run > 1 ? sharing->targets_at_once(targets) : 0;
}

void predict_targets(const Prepared& prepared, const Targets& targets, std::span<Job> jobs) {
    if (targets_at_once(prepared, targets) > 0) {
        dynamic_cast<const SharesSplits&>(prepared).predict_targets(targets, jobs);
        return;
    }
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        prepared.predict(targets.labels[i], jobs.subspan(i, 1));
    }
}

Footprint footprint_of(const Preparation& preparation) {
    // Steps are taken to keep the number of columns, at most.
    const std::size_t copy = bytes_of(preparation.features);
    const std::size_t leading = leading_row_wise(preparation.steps);
    Footprint total{.shared = std::clamp<std::size_t>(leading, needs_doubles(preparation) ? 1 : 0, 2) * copy};
    for (const Family& family : families_of(preparation.candidates)) {
        const std::vector<Model> models = family.models(preparation.candidates);
        Preparation asked = with_candidates(preparation, models);
        asked.steps = asked.steps.subspan(leading);
        const Footprint together = models.front().learner().footprint(asked);
        total.shared += together.shared;
        total.per_call = std::max(total.per_call, together.per_call);
        const BuiltInLearner* built_in = as_built_in(models.front().learner());
        if (!asked.steps.empty() && (built_in == nullptr || !built_in->folds_steps(asked))) {
            const auto sharing = first_sharing(asked.steps);
            total.shared += sharing == asked.steps.size() ? 0 : (sharing == 0 ? 2 : 3) * copy;
            // The family may decline the steps, and then does its shared work in every call.
            asked.steps = {};
            asked.single_use = true;
            const Footprint alone = models.front().learner().footprint(asked);
            total.per_call = std::max({total.per_call, 3 * copy, copy + alone.shared + alone.per_call});
        }
    }
    return total;
}

}  // namespace foldspan::models

namespace foldspan {

std::unique_ptr<Prepared> prepare(const Preparation& preparation) {
    refuse_if(preparation.candidates.empty(), "prepare() needs at least one candidate model");
    if (const std::size_t leading = models::leading_row_wise(preparation.steps);
        leading > 0 || models::needs_doubles(preparation)) {
        return std::make_unique<models::AfterRowWise>(preparation, leading);
    }
    std::vector<models::Family> served;
    models::Family declined;
    for (models::Family& family : models::families_of(preparation.candidates)) {
        const std::vector<Model> models = family.models(preparation.candidates);
        family.prepared = models.front().learner().prepare(models::with_candidates(preparation, models));
        if (family.prepared) {
            served.push_back(std::move(family));
        } else {
            append(declined.members, family.members);
        }
    }
    if (!declined.members.empty()) {
        std::ranges::sort(declined.members);
        const std::vector<Model> models = declined.models(preparation.candidates);
        const Preparation rest = models::with_candidates(preparation, models);
        declined.prepared = rest.steps.empty() ? prepare_plain(rest) : models::prepare_per_split(rest);
        served.push_back(std::move(declined));
    }
    if (served.size() == 1) {
        return std::move(served.front().prepared);
    }
    return std::make_unique<models::Families>(std::move(served), preparation.candidates.size());
}

}  // namespace foldspan
