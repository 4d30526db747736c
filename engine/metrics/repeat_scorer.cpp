#include "metrics/repeat_scorer.hpp"

#include "metrics/ranking.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::metrics {
namespace {

/// Ranking anew without each of thousands of folds would take too long, so they are left out in this many bunches.
constexpr std::size_t most_bunches = 100;

/// For a score that is averaged over folds, the mean of the others.
void score_by_mean(const RepeatScores& out, CpuLevel cpu) {
    const kernels::Moments all = kernels::reducers_kernels(cpu).moments(out.folds.data(), out.folds.size());
    *out.whole = all.count > 0 ? all.mean : undefined;
    for (std::size_t fold = 0; all.count > 1 && fold < out.folds.size(); ++fold) {
        out.left_out[fold] = all.mean + (all.mean - out.folds[fold]) / (all.count - 1);
    }
}

}  // namespace

bool pools_rankings(const StudyInfo& study, const ModelOutcomes& outcomes) {
    if (!study.plan.partitions || outcomes.format().classes == 0 || outcomes.model().output == Output::values) {
        return false;
    }
    // Judged by the classes in each fold, so that it holds too where the areas were not computed.
    const RecordList& records = outcomes.records();
    double rows = 0;
    std::size_t ranked = 0;
    for (std::size_t split = 0; split < records.size(); ++split) {
        rows += records[split][field::rows];
        ranked += std::isnan(outcomes.format().value(MetricId::mcc, records[split])) ? 0 : 1;
    }
    const std::size_t scored = records.size() - outcomes.failed_splits();
    const bool tiny = study.plan.summary.kind == PlanKind::leave_one_out ||
                      rows < static_cast<double>(fewest_rows_to_rank * scored) ||
                      ranked < 2 * study.plan.summary.repeats;
    return 2 * ranked < scored && tiny;
}

RepeatScorer::RepeatScorer(const StudyInfo& study, const ModelOutcomes& outcomes, const ModelOutcomes& partner,
                           bool pool_rankings)
    : study_(study), outcomes_(outcomes), partner_(partner), pool_rankings_(pool_rankings) {}

bool RepeatScorer::usable(std::size_t fold) const {
    return !outcomes_.records().failed(first_ + fold) && !partner_.records().failed(first_ + fold);
}

std::span<const double> RepeatScorer::without(std::size_t fold) const {
    return {without_.data() + fold * whole_.size(), whole_.size()};
}

void RepeatScorer::start(std::size_t repeat) {
    const RecordFormat& format = outcomes_.format();
    const std::size_t width = format.width();
    first_ = study_.plan.repeat_starts[repeat];
    folds_ = study_.plan.repeat_starts[repeat + 1] - first_;
    whole_.assign(width, 0);
    later_.assign(width, 0);
    without_.resize(folds_ * width);
    // The folds before, then those after: subtracting a fold from the whole would lose the rest beside an outlier.
    for (std::size_t fold = 0; fold < folds_; ++fold) {
        std::ranges::copy(whole_, without_.data() + fold * width);
        if (usable(fold)) {
            format.pool(whole_, record(fold));
        }
    }
    for (std::size_t fold = folds_; fold-- > 0;) {
        format.pool({without_.data() + fold * width, width}, later_);
        if (usable(fold)) {
            format.pool(later_, record(fold));
        }
    }
}

void RepeatScorer::score(const Measure& measure, const RepeatScores& out) const {
    const RecordFormat& format = outcomes_.format();
    const Measure working = measure.working();
    for (std::size_t fold = 0; fold < folds_; ++fold) {
        if (usable(fold)) {
            out.folds[fold] = measure.value(format, record(fold));
            out.left_out[fold] = measure.pools() && folds_ > 1 ? working.value(format, without(fold)) : undefined;
        }
    }
    if (measure.pools()) {
        *out.whole = working.value(format, whole_);
    } else if (pool_rankings_ && measure.needs(Needs::scores)) {
        score_pooled_ranking(measure, out);
    } else {
        score_by_mean(out, study_.cpu);
    }
}

void RepeatScorer::score_pooled_ranking(const Measure& measure, const RepeatScores& out) const {
    if (first_ + folds_ > outcomes_.kept().size()) {
        return;
    }
    const RecordFormat& format = outcomes_.format();
    const std::size_t bunches = std::min(folds_, most_bunches);
    std::vector<double> truth;
    std::vector<double> outputs;
    const auto area_without = [&](std::size_t bunch) {
        truth.clear();
        outputs.clear();
        for (std::size_t fold = 0; fold < folds_; ++fold) {
            if (fold % bunches == bunch || !usable(fold)) {
                continue;
            }
            const HeldOut& held_out = outcomes_.kept()[first_ + fold];
            for (const Index row : held_out.rows) {
                truth.push_back(study_.observations.targets[row]);
            }
            outputs.insert(outputs.end(), held_out.outputs.begin(), held_out.outputs.end());
        }
        const Rows scores{outputs.data(), truth.size(), output_width(format.output, format.classes)};
        const kernels::Areas areas =
            ranking_areas({truth, {}, scores, format.output, format.classes, format.positive}, study_.cpu);
        return measure.is(MetricId::auc) ? areas.roc : areas.precision;
    };
    *out.whole = area_without(bunches);
    for (std::size_t bunch = 0; bunch < bunches; ++bunch) {
        out.left_out[bunch] = area_without(bunch);
    }
}

}  // namespace foldspan::metrics
