#include "base/text.hpp"
#include "models/core/jobs.hpp"
#include "models/core/training.hpp"
#include "resample/random.hpp"

#include <foldspan/check.hpp>

#include <fmt/core.h>

#include <array>

namespace foldspan::models {
namespace {

/// Of the predictions' range. Loose enough for a model that computes in single precision.
constexpr double rounding = 1e-6;

std::span<const double> cells(const Matrix& matrix) { return {matrix.data(), matrix.rows() * matrix.cols()}; }

bool agree(const Matrix& a, const Matrix& b, double tolerance) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const double value : cells(a)) {
        if (std::isfinite(value)) {
            low = std::min(low, value);
            high = std::max(high, value);
        }
    }
    // Constant predictions have no range, so their size counts a little too.
    const double allowed = high >= low ? tolerance * (high - low + tolerance * std::abs(high)) : 0;
    return std::ranges::equal(cells(a), cells(b),
                              [&](double x, double y) { return x == y || std::abs(x - y) <= allowed; });
}

void require(bool holds, const char* broken_promise) { refuse_if(!holds, "{}", broken_promise); }

/// Each check throws what is wrong, and so does a model that fails.
class Checker {
public:
    Checker(const Model& model, const Dataset& data)
        : model_(model),
          features_(data.features()),
          columns_(data.columns()),
          labels_(without_weights(data.observations().labels())),
          output_(model.output(data.task())) {
        for (Index row = 0; row < features_.rows; ++row) {
            (labels_.units[row] % 4 == 3 ? once_.test : once_.train).push_back(row);
        }
        refuse_if(once_.test.empty(), "check_model() needs data with at least 4 rows or groups");
        once_.counts.assign(once_.train.size(), 1);
        drawn_ = once_;
        Random random(0, "check counts");
        for (Index& count : drawn_.counts) {
            count += random.below(3);
        }
    }

    void outputs_are_as_declared() const { check_outputs(plain(model_, once_)); }

    void is_repeatable() const {
        require(agree(plain(model_, once_), plain(model_, once_), 0),
                "two fits on the same rows predict differently. Draw random numbers from Context::random alone");
    }

    void owns_what_it_needs() const {
        Matrix features = gather(features_, once_.train);
        std::vector<double> targets = gather(labels_.targets, once_.train);
        const PickedLabels picked(labels_, once_.train);
        Training training{picked.view(), features.view(), once_.counts, columns_};
        training.targets = targets;
        Context context;
        const auto fitted = fit_model(model_, training, context);
        const Matrix before = predicted(*fitted, once_.test);
        std::fill_n(features.data(), features.rows() * features.cols(), 0.0);
        std::ranges::fill(targets, 0.0);
        require(agree(before, predicted(*fitted, once_.test), 0),
                "predictions change after fit() has returned. Copy what is needed out of Training, which is borrowed, "
                "and keep no state in predict()");
    }

    void ignores_other_test_rows() const {
        Context context;
        const auto fitted = fit_model(
            model_, TrainingRows({labels_, features_, {}, columns_}, once_.train, once_.counts).view(), context);
        const Matrix together = predicted(*fitted, once_.test);
        Matrix singly(together.rows(), together.cols());
        for (std::size_t i = 0; i < once_.test.size(); ++i) {
            std::ranges::copy(cells(predicted(*fitted, {&once_.test[i], 1})), singly[i].begin());
        }
        require(agree(together, singly, rounding),
                "a row's prediction depends on the other test rows. Learn every statistic in fit()");
    }

    void treats_counts_as_copies() const {
        if (!model_.traits().uses_counts) {
            return;
        }
        Split copies{.test = drawn_.test};
        for (std::size_t i = 0; i < drawn_.train.size(); ++i) {
            copies.train.insert(copies.train.end(), drawn_.counts[i], drawn_.train[i]);
        }
        copies.counts.assign(copies.train.size(), 1);
        require(agree(plain(model_, copies), plain(model_, drawn_), rounding),
                "a row with a count of 2 does not act as two copies. Weight by Training::counts, or unset uses_counts");
    }

    void heeds_weights_if_it_says_so() const {
        if (!model_.traits().uses_weights) {
            return;
        }
        const auto is_first_class = [&](std::size_t row) { return labels_.targets[row] <= labels_.targets[0]; };
        const std::vector<double> weights = mapped(features_.rows, [&](std::size_t row) {
            return is_first_class(row) ? 0.01 : 1.5 + static_cast<double>(row % 3);
        });
        Checker weighted = *this;
        weighted.labels_.weights = weights;
        require(!agree(plain(model_, once_), weighted.plain(model_, once_), 0),
                "weights change no prediction. Fit with Training::weights, or unset uses_weights");
        weighted.fast_path_equals_plain();
    }

    void survives_a_missing_class() const {
        Split split{.test = once_.test};
        std::ranges::copy_if(once_.train, std::back_inserter(split.train),
                             [&](Index row) { return labels_.targets[row] != 0; });
        split.counts.assign(split.train.size(), 1);
        if (labels_.classes > 2) {
            check_outputs(plain(model_, split));
        }
    }

    void takes_gaps_if_it_says_so() const {
        if (!model_.traits().accepts_gaps) {
            return;
        }
        Matrix gappy(features_.rows, features_.cols);
        for (std::size_t cell = 0; cell < gappy.rows() * gappy.cols(); ++cell) {
            gappy.data()[cell] = cell % 17 == 0 ? undefined : features_.data[cell];
        }
        Checker on_gaps = *this;
        on_gaps.features_ = gappy.view();
        on_gaps.outputs_are_as_declared();
    }

    void fast_path_equals_plain() const {
        const auto prepared = prepare_for(model_);
        const std::vector<Matrix> both = served(*prepared, labels_, {&once_, &drawn_});
        require(agree(plain(model_, once_), both[0], rounding) && agree(plain(model_, drawn_), both[1], rounding),
                "prepare() predicts differently from fit()");
        require(agree(both[1], served(*prepared, labels_, {&drawn_})[0], 0),
                "what prepare() predicts for a job depends on the other jobs of the call");

        std::vector<double> targets(labels_.targets.begin(), labels_.targets.end());
        for (const Index row : once_.test) {
            targets[row] = labels_.classes > 0 ? std::fmod(targets[row] + 1, static_cast<double>(labels_.classes))
                                               : targets[once_.train.front()] - targets[row];
        }
        Labels altered = labels_;
        altered.targets = targets;
        require(agree(both[0], served(*prepared, altered, {&once_})[0], rounding),
                "prepare() reads the targets of held-out rows, which is a leak");
    }

    void fast_path_honours_steps() const {
        const Model scaled = pipeline({scale()}, model_);
        Matrix expected;
        if (!failure_of([&] { expected = plain(scaled, once_); }).empty()) {
            return;  // A model may refuse scaled features, as one that takes logarithms does.
        }
        require(agree(expected, served(*prepare_for(scaled), labels_, {&once_})[0], rounding),
                "after a step, prepare() predicts differently from fit(). Return null unless Preparation::steps is "
                "empty or is folded in");
    }

private:
    void check_outputs(const Matrix& out) const {
        for (std::size_t row = 0; row < out.rows(); ++row) {
            const std::span<const double> values = out[row];
            if (output_ == Output::quantiles) {
                require(std::isfinite(values[0]) && values[1] <= values[2],
                        "quantiles must be a finite prediction, a low end and a high end, in that order");
                continue;
            }
            require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
                    "predict() leaves an output unwritten or not finite. Fill every column, one for each class");
            require(output_ != Output::probabilities ||
                        (std::ranges::min(values) >= 0 &&
                         std::abs(std::accumulate(values.begin(), values.end(), 0.0) - 1) <= 10 * rounding),
                    "probabilities are negative or do not sum to 1. Mend them, or declare Output::scores");
        }
    }

    [[nodiscard]] Matrix predicted(const Fitted& fitted, std::span<const Index> rows) const {
        Matrix out = unwritten(rows.size(), output_width(output_, labels_.classes));
        fitted.predict(gather(features_, rows).view(), out.mutable_view());
        return out;
    }

    [[nodiscard]] Matrix plain(const Model& model, const Split& split) const {
        // The copy of the rows outlives the predictions, so that a model that wrongly borrows it is only reported.
        const TrainingRows rows({labels_, features_, {}, columns_}, split.train, split.counts);
        Context context;
        return predicted(*fit_model(model, rows.view(), context), split.test);
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare_for(const Model& model) const {
        return prepare({.features = features_,
                        .classes = labels_.classes,
                        .candidates = {&model, 1},
                        .columns = columns_,
                        .weights = labels_.weights});
    }

    [[nodiscard]] std::vector<Matrix> served(const Prepared& prepared, const Labels& labels,
                                             const std::vector<const Split*>& splits) const {
        std::vector<Matrix> outs(splits.size());
        std::vector<Job> jobs(splits.size());
        for (std::size_t i = 0; i < splits.size(); ++i) {
            outs[i] = unwritten(splits[i]->test.size(), output_width(output_, labels_.classes));
            jobs[i] = new_job(*splits[i], {}, outs[i].mutable_view());
        }
        prepared.predict(labels, jobs);
        for (const Job& job : jobs) {
            require(job.failure.empty(), job.failure.c_str());
        }
        return outs;
    }

    Model model_;
    Rows features_;
    std::shared_ptr<const FeatureColumns> columns_;
    Labels labels_;
    Output output_;
    Split once_;   ///< Three quarters of the units train.
    Split drawn_;  ///< The same rows, with counts from 1 to 3.
};

struct Check {
    const char* name;
    void (Checker::*run)() const;
    bool is_basic = false;  ///< If it fails, the later checks would only repeat that.
};

constexpr std::array checks{
    Check{"outputs", &Checker::outputs_are_as_declared, true},
    Check{"ownership", &Checker::owns_what_it_needs, true},
    Check{"repeatability", &Checker::is_repeatable, true},
    Check{"other test rows", &Checker::ignores_other_test_rows},
    Check{"counts", &Checker::treats_counts_as_copies},
    Check{"a class missing from training", &Checker::survives_a_missing_class},
    Check{"missing features", &Checker::takes_gaps_if_it_says_so},
    Check{"fast path", &Checker::fast_path_equals_plain},
    Check{"fast path with steps", &Checker::fast_path_honours_steps},
    Check{"weights", &Checker::heeds_weights_if_it_says_so},
};

/// Positive features of unequal spread, so that any step can take them and scaling matters.
Dataset made_up(Task task) {
    constexpr std::size_t rows = 64;
    constexpr std::size_t cols = 24;
    Random random(0, "check data");
    const auto features = std::make_shared<Matrix>(rows, cols);
    std::vector<int> classes(rows);
    std::vector<double> values(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        classes[row] = static_cast<int>(row % 3);
        values[row] = classes[row] + resample::normal(random) / 2;
        for (std::size_t col = 0; col < cols; ++col) {
            const double signal = col % 4 == row % 3 ? 1 : 0;
            (*features)[row][col] = static_cast<double>(1 + col % 5) * (10 + signal + resample::normal(random));
        }
    }
    const MatrixView matrix = view(features->data(), rows, cols);
    return task == Task::classification ? Dataset::classification(matrix, classes, features)
                                        : Dataset::regression(matrix, std::move(values), features);
}

}  // namespace
}  // namespace foldspan::models

namespace foldspan {

std::vector<std::string> check_model(const Model& model, const Dataset& data) {
    refuse_if(model.traits().takes_row_numbers,
              "check_model() hands a model rows of its own making, which one that takes row numbers cannot look up");
    const bool needs_filling = data.gaps() > 0 && !model.traits().accepts_gaps;
    const models::Checker checker(needs_filling ? pipeline({impute()}, model) : model, data);
    const char* task = data.task() == Task::classification ? "classification" : "regression";
    std::vector<std::string> problems;
    for (const models::Check& check : models::checks) {
        if (const std::string failure = models::failure_of([&] { (checker.*check.run)(); }); !failure.empty()) {
            problems.push_back(fmt::format("{}, {}: {}", task, check.name, failure));
            if (check.is_basic) {
                break;
            }
        }
    }
    return problems;
}

std::vector<std::string> check_model(const Model& model) {
    std::vector<std::string> problems;
    for (const Task task : {Task::classification, Task::regression}) {
        if (task == Task::classification ? model.traits().classification : model.traits().regression) {
            append(problems, check_model(model, models::made_up(task)));
        }
    }
    return problems;
}

}  // namespace foldspan
