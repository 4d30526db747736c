#include "inference/test_set/bootstrap.hpp"

#include "base/parallel.hpp"
#include "resample/shuffle.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>

namespace foldspan::inference {
namespace {

constexpr std::size_t most_units_left_out_singly = 2048;
constexpr std::size_t jackknife_parts = 256;

/// Fills each batch of `records` in parallel. `score` gets counts to overwrite.
template <class Score>
void for_each_batch(Matrix& records, std::size_t units, CpuLevel cpu, Score score) {
    tbb::enumerable_thread_specific<UnitCounts> counts(units, cpu);
    for_each_index(records.rows() / kernels::resample_lanes, [&](std::size_t batch) {
        score(batch, counts.local(),
              MutableRows{records[batch * kernels::resample_lanes].data(), kernels::resample_lanes, records.cols()});
    });
}

}  // namespace

std::vector<std::size_t> usable_splits(std::initializer_list<const ModelOutcomes*> models) {
    const ModelOutcomes& first = **models.begin();
    std::vector<std::size_t> splits;
    for (std::size_t split = 0; split < first.records().size(); ++split) {
        if (std::ranges::none_of(models, [&](const ModelOutcomes* model) { return model->records().failed(split); })) {
            splits.push_back(split);
        }
    }
    if (!splits.empty() && splits.front() >= first.kept().size()) {
        splits.clear();
    }
    return splits;
}

TestSetBootstrap::TestSetBootstrap(const StudyInfo& study, const ModelOutcomes& outcomes,
                                   std::vector<std::size_t> splits, std::string_view only)
    : study_(&study),
      outcomes_(&outcomes),
      splits_(std::move(splits)),
      scorers_(static_cast<std::size_t>(std::ranges::lower_bound(splits_, outcomes.kept().size()) - splits_.begin())),
      resamples_(
          std::max(study.statistics.resamples, splits_.size() > 1 ? splits_.size() * kernels::resample_lanes : 0)) {
    for_each_index(scorers_.size(), [&](std::size_t i) {
        scorers_[i].emplace(tested_rows(study, outcomes, splits_[i]), study.custom_metrics, study.cpu, only);
    });
    units_ = rows().effective_units();
    records_ = Matrix(batches_for(resamples_) * kernels::resample_lanes, scorers_.front()->width());
    const Random random(study.statistics.seed, "test set resample");
    for_each_batch(records_, rows().unit_count, study.cpu,
                   [&](std::size_t batch, UnitCounts& counts, MutableRows records) {
                       counts.draw(random, batch);
                       scorers_[batch % splits_.size() % scorers_.size()]->score(counts, records);
                   });
}

void TestSetBootstrap::run_jackknife() {
    const std::size_t units = rows().unit_count;
    parts_ = units <= most_units_left_out_singly ? units : jackknife_parts;
    std::vector<Index> parts(units);
    for (std::size_t unit = 0; unit < units; ++unit) {
        parts[unit] = static_cast<Index>(unit % parts_);
    }
    if (parts_ < units) {
        Random random(study_->statistics.seed, "jackknife parts");
        resample::shuffle(std::span(parts), random);
    }
    left_out_ = Matrix(batches_for(parts_) * kernels::resample_lanes, records_.cols());
    for_each_batch(left_out_, units, study_->cpu, [&](std::size_t batch, UnitCounts& counts, MutableRows records) {
        counts.leave_out(parts, batch);
        scorers_.front()->score(counts, records);
    });
}

std::vector<double> TestSetBootstrap::replicates(const Measure& measure) const {
    const metrics::RecordFormat& format = outcomes_->format();
    const auto fixed_score = [&](std::size_t refit) {
        return measure.value(format, outcomes_->records()[splits_[refit]]);
    };
    std::vector<double> values(resamples_);
    for (std::size_t i = 0; i < resamples_; ++i) {
        values[i] = measure.value(format, records_[i]);
        if (const std::size_t refit = i / kernels::resample_lanes % splits_.size(); refit >= scorers_.size()) {
            const double moved = values[i] + (fixed_score(refit) - fixed_score(refit % scorers_.size()));
            values[i] = scale(measure).clipped({moved, moved}).low;
        }
    }
    return values;
}

std::vector<double> TestSetBootstrap::jackknife(const Measure& measure) const {
    std::vector<double> values(parts_);
    for (std::size_t part = 0; part < parts_; ++part) {
        values[part] = measure.value(outcomes_->format(), left_out_[part]);
    }
    return values;
}

}  // namespace foldspan::inference
