#pragma once

#include <foldspan/model.hpp>
#include <foldspan/plan.hpp>
#include <foldspan/step.hpp>

#include <cstdint>
#include <functional>

namespace foldspan {

/// The input of shared work. The features outlive the Prepared; the two spans last only for the call.
struct Preparation {
    Rows features{};  ///< All rows, held-out ones included.
    std::size_t classes = 0;
    /// The models to serve at once. The first is the one being asked, and shares_work_with() each other one.
    std::span<const Model> candidates{};
    /// Steps to be fitted within each split, before the model. A model declines those that it cannot fold in.
    std::span<const Step> steps{};
    /// Only one job will follow, so shared work pays only across candidates.
    bool single_use = false;
    CpuLevel cpu = default_cpu_level();
    std::stop_token stop{};
    std::shared_ptr<const FeatureColumns> columns{};  ///< Those of `features`; null if nothing is known of them.
    /// For the library's own use: the features in their own type, where `features` gives only their shape. A caller's
    /// prepare() always gets doubles.
    MatrixData compact{};
    // These are the library's own too.
    std::span<const Index> units{};  ///< Those that jobs will bring, if rows have groups. They outlive the Prepared.
    std::size_t spare_memory = SIZE_MAX;  ///< Bytes beyond the footprints, for a rare and large fallback.
    std::function<void(std::size_t fits)> on_inner_fits{};
    std::span<const double> weights{};  ///< Those that most jobs will bring.
};

/// Bytes of memory, at the peak.
struct Footprint {
    std::size_t shared = 0;    ///< For as long as the Prepared lives.
    std::size_t per_call = 0;  ///< For each predict() under way, with block_width() jobs.
};

struct FeatureVectors;

/// One split to fit and predict.
struct Job {
    const Split* split = nullptr;  ///< Its test rows may come in any order, repeat, or be training rows.
    Context context{};
    /// Which candidates are wanted, by rising index; empty means all.
    std::span<const std::size_t> candidates{};
    /// One row for each test row: all rows of the first wanted candidate, then those of the next.
    MutableRows out{};
    std::string failure{};  ///< Set if this fit failed; the other jobs go on.
    /// If set, built-in models describe the fit of the first wanted candidate there. Other models leave it alone.
    FeatureVectors* vectors = nullptr;
};

/// Shared work, ready to serve any splits and any targets from many threads.
///
/// A job gets what a plain fit on its training rows would predict, to rounding. To the last bit, that must not
/// depend on which other jobs share the call, on their order, or on the threads: pad products to a fixed width.
class FOLDSPAN_API Prepared {
public:
    virtual ~Prepared() = default;

    /// How many jobs a call should bring for full speed, while still ending within about a second.
    [[nodiscard]] virtual std::size_t block_width() const { return 1; }
    /// Takes any number of jobs. `labels` covers all rows; targets outside a job's training rows must not be read.
    /// Throws only Stopped, or an error that fails every job of the call.
    virtual void predict(const Labels& labels, std::span<Job> jobs) const = 0;
};

/// Serves any candidates with equal outputs: together where they share work, else one by one, and by plain refits
/// where they decline. Never null.
FOLDSPAN_API std::unique_ptr<Prepared> prepare(const Preparation& preparation);

/// Serves the candidates by fit() and predict() alone: the fallback of every fast path, and its oracle in tests.
FOLDSPAN_API std::unique_ptr<Prepared> prepare_plain(const Preparation& preparation);

}  // namespace foldspan
