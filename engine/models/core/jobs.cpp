#include "models/core/jobs.hpp"

#include "base/text.hpp"

#include <cmath>
#include <new>

namespace foldspan::models {

void Reserve::run(std::size_t bytes, const std::function<void()>& fallback) const {
    const bool is_large = counted(bytes) < bytes;
    if (is_large && bytes > spare_bytes_) {
        throw std::bad_alloc();
    }
    const auto lock = is_large ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
    fallback();
}

Matrix rows_of(Features features, std::span<const Index> rows) {
    if (features.data != MatrixData{}) {
        return gather(features, rows);
    }
    Matrix numbers(rows.size(), 1);
    std::ranges::copy(rows, numbers.data());
    return numbers;
}

bool has_gaps(Features features) {
    const auto any_in = [&](const auto* values) {
        return std::any_of(values, values + features.rows * features.cols,
                           [](auto value) { return std::isnan(value); });
    };
    return std::visit(any_in, features.data);
}

void require_finite_squares(double sum) {
    refuse_if(!std::isfinite(sum),
              "a feature has missing values, or values too large to square; put the step impute before the model, or "
              "divide the feature by a power of ten");
}

std::vector<std::size_t> wanted_candidates(const Job& job, std::size_t candidates) {
    if (!job.candidates.empty()) {
        return {job.candidates.begin(), job.candidates.end()};
    }
    return first_indices<std::size_t>(candidates);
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

void merge_notes(Notes& notes, const Notes& more) {
    append(notes.choices, more.choices);
    std::ranges::for_each(more.warnings, [&](const std::string& warning) { warn(notes, warning); });
    notes.fallbacks += more.fallbacks;
}

}  // namespace foldspan::models
