#include "metrics/model_outcomes.hpp"

#include "base/text.hpp"
#include "metrics/scorer.hpp"

namespace foldspan::metrics {
namespace {

constexpr std::size_t most_kept_numbers = 4'000'000;
constexpr std::size_t most_kept_partitions = 50;
constexpr std::size_t most_kept_draws = 2000;
/// A plug-in may put a row's number in its message, and so make a new text for every split.
constexpr std::size_t most_distinct_texts = 100;

void count_text(std::map<std::string, std::size_t>& counts, const std::string& text) {
    const bool has_room = counts.size() < most_distinct_texts || counts.contains(text);
    ++counts[has_room ? text : "other messages"];
}

std::vector<Tally> by_frequency(const std::map<std::string, std::size_t>& counts) {
    std::vector<Tally> tallies = mapped(counts, [](const auto& entry) { return Tally{entry.first, entry.second}; });
    std::ranges::stable_sort(tallies, std::greater(), &Tally::splits);
    return tallies;
}

std::size_t kept_repeats(const StudyInfo& study, std::size_t most) {
    const std::size_t test_rows = study.plan.summary.test_rows;
    const std::size_t per_row = 2 + std::max<std::size_t>(study.observations->classes.size(), 3);
    const std::size_t per_repeat =
        per_row * std::max<std::size_t>(test_rows > 0 ? test_rows : study.observations->targets.size(), 1);
    return std::clamp<std::size_t>(most_kept_numbers / per_repeat, 1, most);
}

}  // namespace

StudyInfo of_added_folds(const StudyInfo& study) {
    const PlanSummary& plan = study.plan.summary;
    // The columns' names may be many, and are not needed.
    StudyInfo added{
        .data = {.rows = study.data.rows, .features = study.data.features, .class_rows = study.data.class_rows},
        .observations = study.observations,
        .plan =
            resample::even_shape(PlanKind::kfold, study.plan.joined_repeats() + plan.added_repeats, plan.added_folds),
        .statistics = study.statistics,
        .custom_metrics = study.custom_metrics,
        .cpu = study.cpu};
    added.plan.partitions = true;
    return added;
}

bool keeps_predictions(const StudyInfo& study, std::size_t split) {
    return study.plan.repeat_of(split) <
           kept_repeats(study, study.plan.partitions ? most_kept_partitions : most_kept_draws);
}

bool keeps_added_predictions(const StudyInfo& study, std::size_t index) {
    return study.plan.joined_repeats() + index / study.plan.summary.added_folds <
           kept_repeats(study, most_kept_partitions);
}

void RecordList::add(std::span<const double> record) {
    refuse_if(!record.empty() && record.size() != width_,
              "a stored split does not match this run's classes and metrics; use a new checkpoint folder");
    record.empty() ? pad(size() + 1) : append(values_, record);
}

ModelOutcomes::ModelOutcomes(const StudyInfo& study, ModelDescription model)
    : study_(&study),
      model_(std::move(model)),
      format_{study.observations->classes.size(), study.observations->positive, model_.output},
      records_(format_.width() + study.custom_metrics.size()),
      train_records_(records_),
      whole_records_(records_),
      extra_records_(records_),
      confusion_(format_.classes, std::vector<std::uint64_t>(format_.classes)) {}

void ModelOutcomes::add(SplitOutcome outcome) {
    const std::size_t split = records_.size();
    if (split == 0) {
        records_.reserve(study_->plan.summary.splits);
    }
    redraws_ += outcome.redraws;
    if (!outcome.failure.empty()) {
        ++failed_splits_;
        count_text(failures_, outcome.failure);
        outcome = {};
    }
    upgrade_records(outcome, *study_, format_);
    records_.add(outcome.record);
    for (const auto& [list, record] :
         {std::pair(&train_records_, &outcome.train_record), std::pair(&whole_records_, &outcome.whole_record)}) {
        if (!record->empty() || list->size() > 0) {
            list->reserve(study_->plan.summary.splits);
            list->pad(split);
            list->add(*record);
        }
    }
    test_rows_ +=
        outcome.weighted_rows > 0 ? outcome.weighted_rows : static_cast<std::size_t>(records_[split][field::rows]);
    train_rows_ += outcome.train_rows;
    for (const ConfusionCell& cell : outcome.confusion) {
        confusion_.at(cell.truth).at(cell.predicted) += cell.count;
    }
    add_notes(outcome.notes);
    if (kept_.size() == split && keeps_predictions(*study_, split)) {
        kept_.push_back(std::move(outcome.held_out));
    }
}

void ModelOutcomes::add_extra(SplitOutcome outcome) {
    if (!outcome.failure.empty()) {
        outcome = {};
    }
    upgrade_records(outcome, *study_, format_);
    if (extra_records_.size() == 0) {
        first_extra_ = std::move(outcome.held_out);
    }
    extra_records_.add(outcome.record);
}

void ModelOutcomes::add_explaining(SplitOutcome outcome) {
    if (explaining_) {
        explaining_->add(*study_, outcome);
    } else {
        explaining_.emplace(*study_, std::move(outcome));
    }
}

void ModelOutcomes::add_smaller(SplitOutcome outcome) {
    if (smaller_.size() < learning_shares.size()) {
        smaller_.emplace_back(*study_, model_).is_smaller_ = true;
    }
    smaller_[smaller_fits_++ % learning_shares.size()].add(std::move(outcome));
}

void ModelOutcomes::add_added(SplitOutcome outcome) {
    if (added_.empty()) {
        added_study_ = std::make_shared<StudyInfo>(of_added_folds(*study_));
        ModelOutcomes& added = added_.emplace_back(*added_study_, model_);
        if (study_->plan.joined_repeats() > 0) {
            added.records_ = records_;
            added.kept_ = kept_;
            added.failed_splits_ = failed_splits_;
            added.test_rows_ = test_rows_;
            added.train_rows_ = train_rows_;
            added.confusion_ = confusion_;
        }
    }
    added_.front().add(std::move(outcome));
}

void ModelOutcomes::add_notes(Notes& notes) {
    sort_distinct(notes.warnings);
    for (const std::string& warning : notes.warnings) {
        count_text(warnings_, warning);
    }
    for (const Choice& choice : notes.choices) {
        auto found = std::ranges::find(choices_, choice.parameter, &Choices::parameter);
        if (found == choices_.end()) {
            found = choices_.insert(found, {choice.parameter, {}, 0});
        }
        ++found->values[choice.value];
        found->on_edge += choice.on_edge ? 1 : 0;
        found->add_curve(choice.curve);
    }
}

void ModelOutcomes::Choices::add_curve(const TuningCurve& curve) {
    sums.labels = terms.empty() ? curve.labels : sums.labels;
    // Where a grid goes on, a split has values that others lack.
    std::ptrdiff_t place = -1;
    for (std::size_t value = 0; curve.labels == sums.labels && value < curve.values.size(); ++value) {
        if (const auto known = std::ranges::find(sums.values, curve.values[value]); known != sums.values.end()) {
            place = known - sums.values.begin();
        } else {
            sums.values.insert(sums.values.begin() + ++place, curve.values[value]);
            for (std::vector<double>* list : {&sums.mean, &sums.se, &sums.folds, &terms}) {
                list->insert(list->begin() + place, 0);
            }
        }
        if (const auto at = static_cast<std::size_t>(place); std::isfinite(curve.mean.at(value))) {
            sums.mean[at] += curve.mean[value];
            sums.se[at] += curve.se.at(value);
            sums.folds[at] += curve.folds.empty() ? 0 : curve.folds.at(value);
            ++terms[at];
        }
    }
}

std::vector<Tally> ModelOutcomes::failures() const { return by_frequency(failures_); }

std::vector<Tally> ModelOutcomes::warnings() const { return by_frequency(warnings_); }

std::vector<TunedParameter> ModelOutcomes::tuning() const {
    return mapped(choices_, [](const Choices& choices) {
        TuningCurve curve = choices.sums;
        curve.folds.resize(most_of(curve.folds, std::identity()) > 0 ? curve.folds.size() : 0);
        for (std::vector<double>* sums : {&curve.mean, &curve.se, &curve.folds}) {
            std::ranges::transform(*sums, choices.terms, sums->begin(), std::divides());
        }
        return TunedParameter{choices.parameter, by_frequency(choices.values), choices.on_edge, std::move(curve)};
    });
}

void ModelOutcomes::drop_records() {
    for (RecordList* list : {&records_, &train_records_, &whole_records_, &extra_records_}) {
        *list = RecordList(list->width());
    }
    added_.clear();
}

}  // namespace foldspan::metrics
