#pragma once

#include <foldspan/prepared.hpp>

namespace foldspan::models {

/// Shared work that serves some splits at a cost that does not grow with their training rows.
class OffersUnlisted {
public:
    virtual ~OffersUnlisted() = default;

    /// Serves jobs for these labels alone, which it borrows, as it does this object. Null declines.
    ///
    /// A job need not list its training rows. With `by_units` it trains on whole units, and Split::counts may give the
    /// copies of each unit instead. Otherwise it trains once on every row but a few, which may be its rising test rows.
    [[nodiscard]] virtual std::unique_ptr<Prepared> unlisted(const Labels& labels, bool by_units) const = 0;
};

/// What unlisted() gives may have this too. It keeps no prediction, and reads each unit once for all the splits.
class CountsDecisions {
public:
    virtual ~CountsDecisions() = default;

    /// For each split, which gives only the copies of each unit: how many of the other units' rows of each class are
    /// taken for each class, row-major. Empty for a split that it cannot vouch for.
    [[nodiscard]] virtual std::vector<std::vector<Index>> count(const Labels& labels,
                                                                std::span<const Split* const> splits,
                                                                const Context& context) const = 0;
};

inline std::unique_ptr<Prepared> unlisted(const Prepared* prepared, const Labels& labels, bool by_units) {
    const auto* offer = dynamic_cast<const OffersUnlisted*>(prepared);
    return offer != nullptr ? offer->unlisted(labels, by_units) : nullptr;
}

inline constexpr std::size_t most_targets_at_once = 2048;

/// The labels of jobs that have the same split and the same stream, one for each. They differ only in their targets.
struct Targets {
    std::span<const Labels> labels{};
    /// How many such targets the whole run has. This chooses the method, so that no bit depends on how many share a
    /// call.
    std::size_t in_run = 0;
};

/// Shared work that can do what a split needs once for many targets.
class SharesSplits {
public:
    virtual ~SharesSplits() = default;

    /// How many of these targets a call should bring; 0 where nothing is gained over Prepared::predict().
    [[nodiscard]] virtual std::size_t targets_at_once(const Targets& targets) const = 0;
    /// As Prepared::predict(). It may fail a job that would succeed there.
    virtual void predict_targets(const Targets& targets, std::span<Job> jobs) const = 0;
};

/// These two take any shared work, and serve the jobs one by one where it shares nothing.
std::size_t targets_at_once(const Prepared& prepared, const Targets& targets);
void predict_targets(const Prepared& prepared, const Targets& targets, std::span<Job> jobs);

/// The memory that prepare() and its calls need, from the shape of the features alone.
Footprint footprint_of(const Preparation& preparation);

/// The same preparation for other candidates.
inline Preparation with_candidates(Preparation preparation, std::span<const Model> candidates) {
    preparation.candidates = candidates;
    return preparation;
}

/// One plain fit of `job`, on copies of its training and test rows, for the wanted candidate at `position`.
std::unique_ptr<Fitted> fit_and_predict(const Model& model, const Training& training, Rows test, Job& job,
                                        std::size_t position);

/// The place of the first step that has work to share; their number if none has.
std::size_t first_sharing(std::span<const Step> steps);

/// Fits the steps anew for each job, once for all candidates, which may then share work on that job's rows.
std::unique_ptr<Prepared> prepare_per_split(const Preparation& preparation);

}  // namespace foldspan::models
