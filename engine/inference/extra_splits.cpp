#include "inference/extra_splits.hpp"

#include "inference/conservative_z.hpp"
#include "inference/methods.hpp"
#include "inference/nested_cv.hpp"

#include <numeric>

namespace foldspan {

bool keeps_extra_predictions(const Subject& subject) { return subject.plan.summary.kind == PlanKind::bootstrap; }

std::size_t extra_split_count(const Subject& subject) {
    if (subject.statistics.interval == method::nested_cv) {
        return nested_split_count(subject.plan.summary);
    }
    if (subject.statistics.interval == method::conservative_z) {
        return halved_split_count(subject);
    }
    return subject.plan.summary.kind == PlanKind::bootstrap ? 1 : 0;
}

std::vector<Split> extra_splits(const Subject& subject, const Splitter& splitter, std::size_t first,
                                std::size_t count) {
    if (subject.statistics.interval == method::nested_cv) {
        return nested_splits(splitter, first, count);
    }
    if (subject.statistics.interval == method::conservative_z) {
        return halved_splits(subject, splitter, first, count);
    }
    std::vector<Index> rows(subject.observations.targets.size());
    std::iota(rows.begin(), rows.end(), Index{0});
    return std::vector<Split>(count, {rows, std::vector<Index>(rows.size(), 1), rows});
}

std::string extra_splits_identity(const Subject& subject) {
    const std::string& interval = subject.statistics.interval;
    if (interval == method::nested_cv || interval == method::conservative_z) {
        return interval;
    }
    return subject.plan.summary.kind == PlanKind::bootstrap ? "all rows" : "";
}

}  // namespace foldspan
