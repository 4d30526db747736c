#include "models/core/jobs.hpp"

#include <algorithm>
#include <cmath>
#include <new>
#include <numeric>

namespace foldspan::models {

bool has_gaps(Rows features) {
    return std::any_of(features.data, features.data + features.rows * features.cols,
                       [](double value) { return std::isnan(value); });
}

void require_finite_squares(double sum) {
    if (!std::isfinite(sum)) {
        throw Error(
            "a feature has missing values, or values too large to square; put the step impute before the model, or "
            "divide the feature by a power of ten");
    }
}

std::vector<std::size_t> wanted_candidates(const Job& job, std::size_t candidates) {
    if (!job.candidates.empty()) {
        return {job.candidates.begin(), job.candidates.end()};
    }
    std::vector<std::size_t> all(candidates);
    std::iota(all.begin(), all.end(), std::size_t{0});
    return all;
}

std::string failure_of(const std::function<void()>& work) {
    try {
        work();
        return {};
    } catch (const Stopped&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        return *error.what() != '\0' ? error.what() : "the fit threw an exception with no message";
    } catch (...) {
        return "the fit threw something that is not a std::exception";
    }
}

void attempt(Job& job, const std::function<void()>& work) {
    if (std::string failure = failure_of(work); !failure.empty()) {
        job.failure = std::move(failure);
    }
}

Job child_of(const Job& parent) {
    Job child = new_job(*parent.split, parent.context, parent.out);
    child.vectors = parent.vectors;
    return child;
}

void absorb(Job& parent, const Job& child) {
    parent.failure = child.failure;
    merge_notes(parent.context.notes, child.context.notes);
}

void warn(Notes& notes, const std::string& warning) {
    if (std::ranges::find(notes.warnings, warning) == notes.warnings.end()) {
        notes.warnings.push_back(warning);
    }
}

void merge_notes(Notes& notes, const Notes& more) {
    notes.choices.insert(notes.choices.end(), more.choices.begin(), more.choices.end());
    for (const std::string& warning : more.warnings) {
        warn(notes, warning);
    }
    notes.fallbacks += more.fallbacks;
}

}  // namespace foldspan::models
