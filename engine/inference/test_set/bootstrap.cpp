#include "inference/test_set/bootstrap.hpp"

#include "base/parallel.hpp"
#include "inference/stats/distributions.hpp"
#include "resample/random.hpp"

namespace foldspan::inference {
namespace {

constexpr std::size_t most_units_left_out_singly = 2048;
constexpr std::size_t jackknife_parts = 256;

MutableRows batch_of(Matrix& records, std::size_t batch) {
    return {records[batch * kernels::resample_lanes].data(), kernels::resample_lanes, records.cols()};
}

/// The sum of a power of the units' influences, when their squares sum to 1.
double influence_moment(std::vector<double> jackknife, int power) {
    std::erase_if(jackknife, [](double value) { return !std::isfinite(value); });
    const double mean = sum_over(jackknife, std::identity()) / static_cast<double>(jackknife.size());
    const double largest = most_of(jackknife, [&](double value) { return std::abs(mean - value); });
    const auto sum = [&](int own) {
        return sum_over(jackknife, [&](double value) { return std::pow((mean - value) / largest, own); });
    };
    return largest == 0 || largest <= rounding_slack(mean) ? 0 : sum(power) / std::pow(sum(2), power / 2.0);
}

}  // namespace

std::vector<std::size_t> usable_splits(std::initializer_list<const ModelOutcomes*> models) {
    const ModelOutcomes& first = **models.begin();
    std::vector<std::size_t> splits = indices_where<std::size_t>(first.records().size(), [&](std::size_t split) {
        return std::ranges::none_of(models, [&](const ModelOutcomes* model) { return model->records().failed(split); });
    });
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
    for_each_batch(resamples_, rows().unit_count, study.cpu, [&](std::size_t batch, UnitCounts& counts) {
        counts.draw(random, batch);
        scorers_[batch % splits_.size() % scorers_.size()]->score(counts, batch_of(records_, batch));
    });
}

void TestSetBootstrap::run_jackknife() {
    const std::size_t units = rows().unit_count;
    parts_ = units <= most_units_left_out_singly ? units : jackknife_parts;
    std::vector<Index> parts = mapped(units, [&](std::size_t unit) { return static_cast<Index>(unit % parts_); });
    if (parts_ < units) {
        Random random(study_->statistics.seed, "jackknife parts");
        resample::shuffle(std::span(parts), random);
    }
    left_out_ = Matrix(batches_for(parts_) * kernels::resample_lanes, records_.cols());
    for_each_batch(parts_, units, study_->cpu, [&](std::size_t batch, UnitCounts& counts) {
        counts.leave_out(parts, batch);
        scorers_.front()->score(counts, batch_of(left_out_, batch));
    });
}

std::vector<double> TestSetBootstrap::replicates(const Measure& measure) const {
    const RecordFormat& format = outcomes_->format();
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
    return mapped(parts_, [&](std::size_t part) { return measure.value(outcomes_->format(), left_out_[part]); });
}

Interval basic_interval(double estimate, std::vector<double> replicates, double level) {
    const Interval middle = percentile_interval(std::move(replicates), level);
    return {2 * estimate - middle.high, 2 * estimate - middle.low};
}

double acceleration(std::vector<double> jackknife) { return influence_moment(std::move(jackknife), 3) / 6; }

double student_level(std::vector<double> jackknife, double level) {
    const double freedom = 2 / std::max(influence_moment(std::move(jackknife), 4), 1e-9);
    return std::min(2 * normal_cdf(student_quantile(upper_end(level), freedom)) - 1, 1 - 1e-12);
}

Interval bca_interval(double estimate, std::vector<double> replicates, double acceleration, double level) {
    replicates = sorted_numbers(std::move(replicates));
    const double slack = rounding_slack(estimate);
    const auto below = std::ranges::lower_bound(replicates, estimate - slack) - replicates.begin();
    const auto up_to = std::ranges::upper_bound(replicates, estimate + slack) - replicates.begin();
    if (up_to == 0 || below == std::ssize(replicates)) {
        return {};
    }
    const double bias =
        normal_quantile(static_cast<double>(below + up_to) / (2 * static_cast<double>(replicates.size())));
    const auto end_at = [&](double z) {
        const double stretch = 1 - acceleration * (bias + z);
        // Past its pole the formula would jump to the other tail.
        const double share = stretch > 0 ? normal_cdf(bias + (bias + z) / stretch) : static_cast<double>(bias + z > 0);
        return sorted_quantile(replicates, share);
    };
    const double z = normal_quantile(upper_end(level));
    return {end_at(-z), end_at(z)};
}

}  // namespace foldspan::inference
