#include "kernels/decompositions.hpp"
#include "models/core/jobs.hpp"
#include "models/linear/tall.hpp"

namespace foldspan::models::linear {
namespace {

constexpr std::size_t stretch_rows = 128;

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

/// Counts the decisions on some rows. `margins` has a row for each class but the first: its score less that of the
/// first.
void count_decisions(const Block& margins, const double* shifts, std::span<const Index> truth, std::span<Index> table) {
    std::array<double, stretch_rows> best{};
    std::array<double, stretch_rows> winners{};
    for (std::size_t other = 0; other < margins.rows; ++other) {
        const auto label = static_cast<double>(other + 1);
        for (std::size_t row = 0; row < margins.cols; ++row) {
            const double margin = margins[other][row] + shifts[other];
            winners[row] = std::max(winners[row], margin > best[row] ? label : 0);
            best[row] = std::max(best[row], margin);
        }
    }
    for (std::size_t row = 0; row < margins.cols; ++row) {
        ++table[truth[row] * (margins.rows + 1) + static_cast<Index>(winners[row])];
    }
}

class Unlisted final : public Prepared, public CountsDecisions {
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
        for (Job& job : jobs) {
            if (const std::optional<Coefficients> model = solve(algebra, labels, job)) {
                model->predict(algebra, problem_.features, job.split->test.data(),
                               mapped(problem_.settings.size(), [&](std::size_t i) { return candidate_rows(job, i); }));
            } else {
                refit(labels, job);
            }
        }
    }

    [[nodiscard]] std::vector<std::vector<Index>> count(const Labels& labels, std::span<const Split* const> splits,
                                                        const Context& context) const override {
        const Algebra algebra(problem_.cpu, context.stop);
        const std::size_t others = labels.classes - 1;
        const std::size_t cols = problem_.features.cols;
        const std::vector<Dense> models = mapped(splits, [&](const Split* split) {
            const std::optional<Coefficients> model = solve(algebra, labels, new_job(*split, context, {}));
            return model ? model->margins(algebra) : Dense();
        });
        auto tables = mapped(models, [&](const Dense& model) {
            return std::vector<Index>(model.rows() > 0 ? labels.classes * labels.classes : 0);
        });
        for (std::size_t unit = 0; !splits.empty() && unit < splits.front()->counts.size(); ++unit) {
            const auto testers = indices_where(
                splits.size(), [&](Index i) { return splits[i]->counts[unit] == 0 && !tables[i].empty(); });
            Dense slopes(testers.size() * others, cols);
            std::vector<double> shifts(slopes.rows());
            for (std::size_t row = 0; row < slopes.rows(); ++row) {
                const double* own = models[testers[row / others]][row % others];
                std::copy_n(own, cols, slopes[row]);
                shifts[row] = own[cols];
            }
            const Dense margins(slopes.rows(), stretch_rows);
            const std::span<const Index> rows = shared_.units()->rows_of(unit);
            for (std::size_t first = 0; !testers.empty() && first < rows.size(); first += stretch_rows) {
                const auto some = rows.subspan(first, std::min(stretch_rows, rows.size() - first));
                const auto truth = mapped(some, [&](Index row) { return static_cast<Index>(labels.targets[row]); });
                const Block all = margins.block().part(0, 0, margins.rows(), some.size());
                algebra.multiply(slopes.block().by_rows(),
                                 algebra.pack_rows(select_rows(shared_.design().all(), some)).factor(), all);
                for (std::size_t i = 0; i < testers.size(); ++i) {
                    count_decisions(all.rows_from(i * others, others), &shifts[i * others], truth, tables[testers[i]]);
                }
            }
        }
        return tables;
    }

private:
    /// The sums of the split's training rows. They have no weight if it cannot vouch for them.
    [[nodiscard]] RowSums sums_of(const Algebra& algebra, const Labels& labels, const Split& split) const {
        if (!of_rows_) {
            const UnitSums& units = *shared_.units();
            return units.of(algebra, split.train.empty() ? split.counts : units.copies_in({labels, split}), labels,
                            of_units_.get());
        }
        const std::size_t rows = problem_.features.rows;
        const std::vector<Index> left_out = split.train.empty() ? split.test : other_rows(split.train, rows);
        if (left_out.front() == 0 || 2 * left_out.size() >= rows) {
            return {};
        }
        RowSums sums = shared_.without(algebra, left_out);
        sums.by_group = of_rows_->without(algebra, left_out);
        sums.origin = labels.targets[0];
        return sums;
    }

    [[nodiscard]] std::optional<Coefficients> solve(const Algebra& algebra, const Labels& labels,
                                                    const Job& job) const {
        RowSums sums = sums_of(algebra, labels, *job.split);
        std::optional<std::vector<double>> factors = sums.factors(shared_.design(), problem_.folding.divisor);
        if (sums.weight <= 0 || !factors) {
            return std::nullopt;
        }
        // One row for each class, or one at the mean, with the weight of all that it stands for, makes the same
        // Response.
        const std::size_t groups = sums.by_group.rows();
        const std::vector<double> totals =
            mapped(groups, [&](std::size_t group) { return sums.by_group[group][problem_.features.cols]; });
        const auto targets =
            labels.classes > 0 ? first_indices<double>(groups) : std::vector{sums.origin + totals[0] / sums.weight};
        const auto weights = labels.classes > 0 ? totals : std::vector{sums.weight};
        const Split stand_ins = whole_split(groups);
        Job own = new_job(stand_ins, job.context, job.out);
        const Fit fit(problem_, {.targets = targets, .classes = labels.classes, .weights = weights}, own);
        const std::size_t rows = sums.copies;
        CrossProducts products = centred(algebra, std::move(sums), fit.response(), shared_.design());
        products.rows = rows;
        products.scale(problem_.folding.scales() ? std::move(*factors) : std::vector<double>());
        auto [model, trusted] = solve_products(problem_, products, shared_.design().all(), fit, false);
        return !contains(trusted, false) ? std::optional(std::move(model)) : std::nullopt;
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
