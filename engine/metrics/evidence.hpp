#pragma once

#include "metrics/outcome.hpp"
#include "resample/splitter.hpp"

namespace foldspan {

/// What a run is about: with each model's Evidence, enough to make the Result without the features.
struct Subject {
    DataSummary data;
    Observations observations;  ///< A test set's rows follow the data's.
    PlanShape plan;
    Statistics statistics;
    std::vector<Metric> custom_metrics;  ///< Only names and directions are read.
    CpuLevel cpu = default_cpu_level();
    std::vector<std::string> warnings;  ///< About the data and the plan.
};

struct ModelDescription {
    std::string name;
    std::string identity;
    Output output = Output::values;
    double quantile_level = 0;
};

/// Whether Evidence wants this split's predictions. The first repeat's are always kept, and later ones up to a fixed
/// size. The answer is the same for every model, and does not depend on the number of repeats.
bool keeps_predictions(const Subject& subject, std::size_t split);

/// The outcomes of one model, gathered in the order of the splits.
class Evidence {
public:
    /// Borrows `subject`.
    Evidence(const Subject& subject, ModelDescription model);

    /// The next split of the plan. Predictions that keeps_predictions() does not ask for are dropped.
    void add(SplitOutcome outcome);
    /// The next of the extra splits that the interval method needs; see inference/extra_splits.hpp.
    void add_extra(SplitOutcome outcome);
    /// The next permutation's point estimate of the main metric.
    void add_permuted(double score);
};

}  // namespace foldspan
