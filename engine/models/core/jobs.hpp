#pragma once

#include "base/matrix.hpp"

#include <foldspan/metric.hpp>
#include <foldspan/prepared.hpp>

#include <mutex>

namespace foldspan::models {

/// Of a copy as doubles.
inline std::size_t bytes_of(Features features) { return features.rows * features.cols * sizeof(double); }

/// What built-in models read in place of Preparation::features, which for a compact type has no data.
inline Features features_of(const Preparation& preparation) {
    const Rows shape = preparation.features;
    return shape.data != nullptr ? Features(shape) : Features(preparation.compact, shape.rows, shape.cols);
}

/// Room for a fallback that is so rare and so large that no footprint counts it.
class Reserve {
public:
    explicit Reserve(std::size_t spare_bytes) : spare_bytes_(spare_bytes) {}

    /// What a footprint counts of a fallback that takes so many bytes.
    static std::size_t counted(std::size_t bytes) { return bytes <= std::size_t{64} << 20U ? bytes : 0; }
    /// Runs a large fallback while no other runs. Throws std::bad_alloc if the limit on memory leaves no room for it.
    void run(std::size_t bytes, const std::function<void()>& fallback) const;

private:
    std::size_t spare_bytes_;
    mutable std::mutex mutex_;
};

/// A copy of some rows. Where nothing is stored, as for models that take row numbers, it gives the numbers.
Matrix rows_of(Features features, std::span<const Index> rows);

bool has_gaps(Features features);

/// Room for predictions, in which a cell that a model leaves out shows as NaN.
inline Matrix unwritten(std::size_t rows, std::size_t cols) {
    Matrix outputs(rows, cols);
    std::fill_n(outputs.data(), rows * cols, undefined);
    return outputs;
}

/// Throws Error unless this sum of the features' squares is finite.
void require_finite_squares(double sum);

/// The candidates that `job` asks for, out of `candidates`, spelled out.
std::vector<std::size_t> wanted_candidates(const Job& job, std::size_t candidates);

/// The entries that `job` asks for, of a list with one for each candidate.
template <class T>
std::vector<T> wanted_of(const Job& job, const std::vector<T>& all) {
    return job.candidates.empty() ? all : mapped(job.candidates, [&](std::size_t candidate) { return all[candidate]; });
}

/// The rows of `job.out` for the wanted candidate at `position`.
inline MutableRows candidate_rows(const Job& job, std::size_t position) {
    const std::size_t rows = job.split->test.size();
    return {job.out.data + position * rows * job.out.cols, rows, job.out.cols};
}

/// The message of what `work` throws, if anything. Stopped and running out of memory pass through, since they say
/// nothing about a fit.
std::string failure_of(const std::function<void()>& work);

/// Runs `work`, and turns an exception into the job's failure.
void attempt(Job& job, const std::function<void()>& work);

/// Shared work that takes one job at a time. What serve() throws fails that job alone.
class JobByJob : public Prepared {
public:
    void predict(const Labels& labels, std::span<Job> jobs) const final {
        for (Job& job : jobs) {
            attempt(job, [&] { serve(labels, job); });
        }
    }

private:
    virtual void serve(const Labels& labels, Job& job) const = 0;
};

/// A context with the same stream and settings, and no notes yet.
inline Context without_notes(const Context& context) {
    return {.random = context.random, .stop = context.stop, .cpu = context.cpu, .metric = context.metric};
}

/// A fit of its own, such as an inner fold, with the stream and settings of `context`.
inline Job new_job(const Split& split, const Context& context, MutableRows out,
                   std::span<const std::size_t> candidates = {}) {
    return {.split = &split, .context = without_notes(context), .candidates = candidates, .out = out};
}

/// The fit of `parent`, to be handed on to another Prepared. The caller then replaces what that one counts in another
/// way: the candidates, which start as all, the rows of the split or the output.
Job child_of(const Job& parent);

/// Takes over what a child came back with.
void absorb(Job& parent, const Job& child);

/// Adds a warning, unless it is there already.
inline void warn(Notes& notes, const std::string& warning) { add_once(notes.warnings, warning); }

void merge_notes(Notes& notes, const Notes& more);

}  // namespace foldspan::models
