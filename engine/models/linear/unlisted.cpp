#include "kernels/gradients.hpp"
#include "models/core/jobs.hpp"
#include "models/linear/tall.hpp"

#include <algorithm>

namespace foldspan::models::linear {
namespace {

/// The sums of add_by_target() from each end of the rows up to every so many, so that those of a split that leaves out
/// a few need no subtraction, and so no held-out target. Their origin is the first row's target.
class TargetSums {
public:
    TargetSums(const Algebra& algebra, const Selection& rows, const Labels& labels)
        : rows_(rows), labels_(labels), stretch_(32 * std::max<std::size_t>(labels.classes, 1)) {
        const std::size_t stretches = divided_up(rows.count, stretch_);
        before_.assign(stretches + 1, Dense(std::max<std::size_t>(labels.classes, 1), rows.cols + 1));
        after_ = before_;
        for (std::size_t i = 0; i < stretches; ++i) {
            add_stretches(algebra, i, i + 1, {}, after_[i]);
            before_[i + 1] = before_[i];
            add(algebra, before_[i + 1], 1, after_[i]);
        }
        for (std::size_t i = stretches; i-- > 0;) {
            add(algebra, after_[i], 1, after_[i + 1]);
        }
    }

    [[nodiscard]] Dense without(const Algebra& algebra, std::span<const Index> left_out) const {
        const std::size_t first = left_out.front() / stretch_;
        const std::size_t end = left_out.back() / stretch_ + 1;
        Dense sums = before_[first];
        add(algebra, sums, 1, after_[end]);
        add_stretches(algebra, first, end, left_out, sums);
        return sums;
    }

private:
    void add_stretches(const Algebra& algebra, std::size_t first, std::size_t end, std::span<const Index> skipped,
                       Dense& sums) const {
        std::vector<Index> rows(std::min(end * stretch_, rows_.count) - first * stretch_);
        std::iota(rows.begin(), rows.end(), static_cast<Index>(first * stretch_));
        std::erase_if(rows, [&](Index row) { return std::ranges::binary_search(skipped, row); });
        add_by_target(algebra, rows_, labels_, rows, labels_.targets[0], sums);
    }

    Selection rows_;
    Labels labels_;
    std::size_t stretch_;
    std::vector<Dense> before_;
    std::vector<Dense> after_;
};

class Unlisted final : public Prepared {
public:
    Unlisted(const Problem& problem, const ColumnProducts& shared, const Labels& labels, bool by_units,
             const Prepared& ordinary)
        : problem_(problem), shared_(shared), ordinary_(ordinary) {
        if (by_units) {
            of_units_ = shared.units()->targets_of(problem.algebra(), labels);
        } else {
            of_rows_.emplace(problem.algebra(), shared.design().all(), labels);
        }
    }

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        const Algebra algebra(problem_.cpu, jobs.front().context.stop);
        std::vector<Pending> pending;
        for (Job& job : jobs) {
            if (std::optional<Coefficients> model = solve(algebra, labels, job)) {
                pending.push_back({&job, std::move(*model)});
            } else {
                refit(labels, job);
            }
        }
        predict_together(algebra, pending);
    }

private:
    struct Pending {
        const Job* job;
        Coefficients model;
        std::size_t done = 0;  ///< Of the test rows.
    };

    /// A stretch of rows comes from memory once, for all the jobs that test on it.
    void predict_together(const Algebra& algebra, std::vector<Pending>& pending) const {
        const std::size_t stretch = 60'000 / problem_.features.cols + 1;
        const auto is_done = [](const Pending& own) { return own.done == own.job->split->test.size(); };
        for (std::erase_if(pending, is_done); !pending.empty(); std::erase_if(pending, is_done)) {
            const auto next_row = [](const Pending& own) { return own.job->split->test[own.done]; };
            const std::size_t end = std::ranges::min(pending | std::views::transform(next_row)) + stretch;
            for (auto& [job, model, done] : pending) {
                const auto rest = std::span(job->split->test).subspan(done);
                const auto count = static_cast<std::size_t>(
                    std::ranges::find_if(rest, [end](Index row) { return row >= end; }) - rest.begin());
                std::vector<MutableRows> outs;
                for (std::size_t position = 0; count > 0 && position < problem_.settings.size(); ++position) {
                    outs.push_back({candidate_rows(*job, position)[done].data(), count, job->out.cols});
                }
                if (count > 0) {
                    model.predict(algebra, problem_.features, rest.data(), outs);
                }
                done += count;
            }
        }
    }

    /// The sums of the split's training rows, and their number, counting copies. That is 0 if it cannot vouch for them.
    [[nodiscard]] std::pair<RowSums, std::size_t> sums_of(const Algebra& algebra, const Labels& labels,
                                                          const Split& split) const {
        if (!of_rows_) {
            const UnitSums& units = *shared_.units();
            const std::vector<Index> copies = split.train.empty() ? split.counts : units.copies_in({labels, split});
            return {units.of(algebra, copies, labels, of_units_.get()),
                    sum_over(copies.size(), [&](std::size_t unit) { return copies[unit] * units.rows_in(unit); })};
        }
        const std::size_t rows = problem_.features.rows;
        const std::vector<Index> left_out = split.train.empty() ? split.test : other_rows(split.train, rows);
        if (left_out.front() == 0 || 2 * left_out.size() >= rows) {
            return {};
        }
        RowSums sums = shared_.without(algebra, left_out);
        sums.by_group = of_rows_->without(algebra, left_out);
        sums.origin = labels.targets[0];
        return {std::move(sums), rows - left_out.size()};
    }

    [[nodiscard]] std::optional<Coefficients> solve(const Algebra& algebra, const Labels& labels, const Job& job) const {
        auto [sums, rows] = sums_of(algebra, labels, *job.split);
        if (rows == 0) {
            return std::nullopt;
        }
        // One row for each class, or one at the mean, drawn as often as there are rows, makes the same Response.
        Split stand_ins;
        std::vector<double> targets;
        for (Index group = 0; group < sums.by_group.rows(); ++group) {
            const double total = sums.by_group[group][problem_.features.cols];
            targets.push_back(labels.classes > 0 ? group : sums.origin + total / static_cast<double>(rows));
            if (labels.classes == 0 || total > 0) {
                stand_ins.train.push_back(group);
                stand_ins.counts.push_back(labels.classes > 0 ? static_cast<Index>(total) : static_cast<Index>(rows));
            }
        }
        Job own = new_job(stand_ins, job.context, job.out);
        const Fit fit(problem_, {.targets = targets, .classes = labels.classes}, own);
        CrossProducts products = centred(algebra, std::move(sums), fit.response(), shared_.design());
        products.rows = rows;
        if (problem_.folding.scales() && !scale(products)) {
            return std::nullopt;
        }
        auto [model, trusted] = solve_products(problem_, products, shared_.design().all(), fit, false);
        return std::ranges::count(trusted, false) == 0 ? std::optional(std::move(model)) : std::nullopt;
    }

    /// False if a variance has too few digits left.
    bool scale(CrossProducts& products) const {
        std::vector<double> factors(products.means.size());
        for (std::size_t col = 0; col < factors.size(); ++col) {
            const double squares = products.features[col][col];
            if (squares < least_variance_share * products.magnitudes[col]) {
                return false;
            }
            factors[col] = scale_factor(shared_.design().all().centre[col] + products.means[col],
                                        squares / static_cast<double>(products.rows), problem_.folding.divisor);
        }
        products.scale(std::move(factors));
        return true;
    }

    void refit(const Labels& labels, Job& job) const {
        Split listed = *job.split;
        if (listed.train.empty()) {
            const auto copies_of = [&](Index row) -> Index {
                return of_rows_ ? !std::ranges::binary_search(listed.test, row) : job.split->counts[labels.units[row]];
            };
            listed.train = indices_where(problem_.features.rows, copies_of);
            listed.counts = mapped(listed.train, copies_of);
        }
        Job rest = child_of(job);
        rest.split = &listed;
        ordinary_.predict(labels, {&rest, 1});
        absorb(job, rest);
    }

    const Problem& problem_;
    const ColumnProducts& shared_;
    const Prepared& ordinary_;
    std::optional<TargetSums> of_rows_;
    std::shared_ptr<const UnitSums::Targets> of_units_;
};

}  // namespace

std::unique_ptr<Prepared> prepare_unlisted(const Problem& problem, const ColumnProducts& shared, const Labels& labels,
                                           bool by_units, const Prepared& ordinary) {
    return std::make_unique<Unlisted>(problem, shared, labels, by_units, ordinary);
}

}  // namespace foldspan::models::linear
