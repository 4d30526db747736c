#include "inference/plans/extra_splits.hpp"

#include "base/indices.hpp"
#include "inference/methods.hpp"
#include "inference/plans/conservative_z.hpp"
#include "inference/plans/nested_cv.hpp"

namespace foldspan::inference {

bool keeps_extra_predictions(const StudyInfo& study) { return study.plan.summary.kind == PlanKind::bootstrap; }

std::size_t extra_split_count(const StudyInfo& study) {
    if (method_of(study.statistics.interval) == Method::nested_cv) {
        return nested_split_count(study.plan.summary);
    }
    if (method_of(study.statistics.interval) == Method::conservative_z) {
        return halved_split_count(study);
    }
    return study.plan.summary.kind == PlanKind::bootstrap ? 1 : 0;
}

std::vector<Split> extra_splits(const StudyInfo& study, const resample::Splitter& splitter, std::size_t first,
                                std::size_t count) {
    if (method_of(study.statistics.interval) == Method::nested_cv) {
        return nested_splits(splitter, first, count);
    }
    if (method_of(study.statistics.interval) == Method::conservative_z) {
        return halved_splits(study, splitter, first, count);
    }
    const std::vector<Index> rows = first_indices(study.observations.targets.size());
    return std::vector<Split>(count, {rows, std::vector<Index>(rows.size(), 1), rows});
}

std::string extra_splits_identity(const StudyInfo& study) {
    const std::string& interval = study.statistics.interval;
    if (method_of(interval) == Method::nested_cv || method_of(interval) == Method::conservative_z) {
        return interval;
    }
    return study.plan.summary.kind == PlanKind::bootstrap ? "all rows" : "";
}

}  // namespace foldspan::inference
