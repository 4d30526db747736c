#include "models/core/built_in_learner.hpp"
#include "models/core/jobs.hpp"
#include "models/core/parameters.hpp"
#include "models/core/training.hpp"
#include "models/neighbours/distances.hpp"

namespace foldspan::models::neighbours {
namespace {

struct Neighbour {
    Index row = 0;
    bool ties = false;  ///< It is as near as the one before.
};

using Neighbours = std::vector<Neighbour>;

using Entry = std::pair<double, Index>;

/// Distances that rounding could have swapped are summed again directly, so the order is the same whichever other rows
/// are searched.
Neighbours sorted_exactly(std::vector<Entry>& near, Features features, std::span<const double> query, double doubt) {
    std::ranges::sort(near);
    Neighbours list;
    Matrix copy;
    for (auto first = near.begin(); first != near.end();) {
        auto last = std::adjacent_find(first, near.end(),
                                       [&](const Entry& a, const Entry& b) { return b.first - a.first > doubt; });
        last += last == near.end() ? 0 : 1;
        for (auto entry = first; last - first > 1 && entry != last; ++entry) {
            entry->first = std::inner_product(query.begin(), query.end(), features.row(entry->second, copy).begin(),
                                              0.0, std::plus<>(), [](double a, double b) { return (a - b) * (a - b); });
        }
        std::sort(first, last);
        for (auto entry = first; entry != last; ++entry) {
            // Scaling leaves equal distances a few bits apart.
            list.push_back(
                {entry->second, entry != first && entry->first - (entry - 1)->first <= 1e-12 * entry->first});
        }
        first = last;
    }
    return list;
}

/// The end of the rows that tie with the one at `place`.
Neighbours::const_iterator end_of_ties(const Neighbours& list, Neighbours::const_iterator place) {
    return std::find_if_not(place + 1, list.end(), std::mem_fn(&Neighbour::ties));
}

/// The nearest `most` of these `rows` of `features`, the nearest first, and any that tie with the last.
Neighbours nearest_of(Features features, std::span<const Index> rows, std::span<const double> query,
                      std::span<const double> distances, double error, std::size_t most) {
    most = std::min(most, rows.size());
    // The rows are dealt into lanes. The nearest of `most` lanes are that many rows, so no wanted row lies beyond them.
    const std::size_t lanes = std::min(rows.size(), 32 + 4 * most);
    std::vector<double> least(distances.data(), distances.data() + lanes);
    for (std::size_t first = lanes; first < rows.size(); first += lanes) {
        std::ranges::transform(least, distances.subspan(first), least.begin(),
                               [](double a, double b) { return std::min(a, b); });
    }
    std::vector<double> order = least;
    std::ranges::nth_element(order, order.begin() + static_cast<std::ptrdiff_t>(most - 1));
    const double reach = order[most - 1] + 2 * error;
    std::vector<Entry> near;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        for (std::size_t i = lane; least[lane] <= reach && i < rows.size(); i += lanes) {
            if (distances[i] <= reach) {
                near.emplace_back(distances[i], rows[i]);
            }
        }
    }
    std::ranges::nth_element(near, near.begin() + static_cast<std::ptrdiff_t>(most - 1), {}, &Entry::first);
    std::erase_if(near, [limit = near[most - 1].first + 2 * error](const Entry& entry) { return entry.first > limit; });
    Neighbours list = sorted_exactly(near, features, query, 2 * error);
    list.erase(end_of_ties(list, list.begin() + static_cast<std::ptrdiff_t>(most - 1)), list.end());
    return list;
}

/// What each row says as a neighbour.
struct Voters {
    std::span<const double> targets;
    std::vector<Index> counts;    ///< 0 for a row that does not train.
    std::vector<double> weights;  ///< Of each class; none for values.
    std::span<const double> row_weights{};

    [[nodiscard]] std::size_t copies_in(std::span<const Neighbour> list) const {
        return sum_over(list, [&](Neighbour one) { return std::size_t{counts[one.row]}; });
    }

    /// The mean, or the classes' shares, of the first `k`. Each copy of a row counts as one, and rows that tie
    /// for the last places share them.
    void vote(const Neighbours& nearest, std::size_t k, std::span<double> out) const {
        std::ranges::fill(out, 0);
        double total = 0;
        for (auto first = nearest.begin(); k > 0 && first != nearest.end();) {
            const std::span<const Neighbour> tied(first, end_of_ties(nearest, first));
            const std::size_t copies = copies_in(tied);
            const std::size_t votes = std::min(copies, k);
            for (const auto [row, ties] : tied) {
                if (counts[row] > 0) {
                    const std::size_t output = weights.empty() ? 0 : static_cast<std::size_t>(targets[row]);
                    const double weight = static_cast<double>(counts[row] * votes) / static_cast<double>(copies) *
                                          (weights.empty() ? 1 : weights[output]) *
                                          (row_weights.empty() ? 1 : row_weights[row]);
                    out[output] += weight * (weights.empty() ? targets[row] : 1);
                    total += weight;
                }
            }
            k -= votes;
            first += std::ssize(tied);
        }
        std::ranges::transform(out, out.begin(), [&](double sum) { return sum / total; });
    }
};

class FittedKnn final : public FittedData {
public:
    FittedKnn(Matrix rows, std::vector<double> targets, std::vector<double> weights, Voters voters, std::size_t k,
              CpuLevel cpu)
        : rows_(std::move(rows)),
          targets_(std::move(targets)),
          weights_(std::move(weights)),
          voters_(std::move(voters)),
          k_(k),
          algebra_(cpu),
          all_(first_indices(rows_.rows())),
          reference_(algebra_, rows_.view(), all_) {
        voters_.targets = targets_;
        voters_.row_weights = weights_;
    }

    void predict(Rows features, MutableRows out) const override {
        const auto predict_row = [&](std::size_t row, std::span<const double> distances, double error) {
            // No list is kept, since ties can make each as long as the rows.
            voters_.vote(nearest_of(rows_.view(), all_, features[row], distances, error, k_), k_, out[row]);
        };
        reference_.for_each(algebra_, features, first_indices(features.rows), predict_row);
    }

    /// Only the swapped band's part of the distances changes.
    bool predict_swapped(Rows features, std::span<const Index> donors, std::span<const Index> ends,
                         MutableRows out) const override {
        const Dense columns(rows_.cols(), rows_.rows());
        algebra_.copy_transposed(kernels::centred(rows_.view(), reference_.centre()), columns.block());
        const auto swap_each = [&](std::size_t row, std::span<const double> distances, double error) {
            for (std::size_t band = 0, col = 0; band < ends.size(); ++band) {
                std::vector<double> query(features[row].begin(), features[row].end());
                AlignedVector<double> moved(distances.begin(), distances.end());
                double squares = 0;
                // What all distances gain alike is left out.
                for (; col < ends[band]; ++col) {
                    query[col] = features[donors[row]][col];
                    algebra_.add_scaled(moved.data(), 2 * (features[row][col] - query[col]), columns[col],
                                        moved.size());
                    squares += std::pow(features[row][col] - query[col], 2);
                }
                const double doubt = 4 * (error + rounding_of(squares, features.cols));
                voters_.vote(nearest_of(rows_.view(), all_, query, moved, doubt, k_), k_,
                             out[band * features.rows + row]);
            }
        };
        reference_.for_each(algebra_, features, first_indices(features.rows), swap_each);
        return true;
    }

    [[nodiscard]] Operator save() const override {
        Operator saved{"knn",
                       {{"k", {static_cast<double>(k_)}},
                        {"rows", as_array(rows_)},
                        {"width", {static_cast<double>(rows_.cols())}},
                        {"targets", targets_},
                        {"counts", as_array(voters_.counts)},
                        {"class_weights", voters_.weights}}};
        if (!weights_.empty()) {
            saved.arrays["weights"] = weights_;
            saved.version = 2;
        }
        return saved;
    }

private:
    Matrix rows_;
    std::vector<double> targets_;
    std::vector<double> weights_;
    Voters voters_;
    std::size_t k_;
    Algebra algebra_;
    std::vector<Index> all_;
    Reference reference_;
};

std::unique_ptr<Fitted> load_knn(const Operator& saved, const Loading& loading) {
    constexpr std::size_t any = std::numeric_limits<Index>::max();
    Matrix rows = saved.matrix("rows", loading.columns);
    Voters voters{
        {}, saved.indices("counts", any), saved.array("class_weights", loading.outputs > 1 ? loading.outputs : 0)};
    saved.require(voters.counts.size() == rows.rows(), "counts");
    saved.require(saved.index("k", any) > 0, "k");
    if (loading.outputs > 1) {
        static_cast<void>(saved.indices("targets", loading.outputs));
    }
    const std::vector<double>& targets = saved.array("targets", rows.rows());
    std::vector<double> weights = saved.version > 1 ? saved.array("weights", rows.rows()) : std::vector<double>();
    return std::make_unique<FittedKnn>(std::move(rows), targets, std::move(weights), std::move(voters),
                                       saved.index("k", any), loading.cpu);
}

/// Each row's neighbours among all rows are sorted once, and a split passes over those that it holds out.
class SharedNeighbours final : public JobByJob {
public:
    SharedNeighbours(const Preparation& preparation, std::vector<std::size_t> ks, bool balance)
        : features_(features_of(preparation)), ks_(std::move(ks)), balance_(balance), lists_(features_.rows) {
        if (!preparation.single_use) {
            const Algebra algebra(preparation.cpu, preparation.stop);
            const std::vector<Index> all = first_indices(features_.rows);
            const std::size_t length = list_length(std::ranges::max(ks_));
            Matrix copy;
            for_each_among(algebra, features_, [&](std::size_t row, std::span<const double> distances, double error) {
                Neighbours list = nearest_of(features_, all, features_.row(row, copy), distances, error, length);
                // Ties are kept whole or not at all.
                std::size_t kept = std::min(length, list.size());
                while (kept < list.size() && list[kept].ties) {
                    --kept;
                }
                lists_[row].assign(list.begin(), list.begin() + static_cast<std::ptrdiff_t>(kept));
            });
        }
    }

    static std::size_t list_length(std::size_t k) { return 2 * k + 16; }

private:
    void serve(const Labels& labels, Job& job) const override {
        job.context.throw_if_stopped();
        const Split split = without_weightless(labels, *job.split);
        Voters voters{labels.targets, std::vector<Index>(features_.rows),
                      RowWeights(labels, split, balance_).class_factors(), labels.weights};
        for (std::size_t i = 0; i < split.train.size(); ++i) {
            voters.counts[split.train[i]] = split.counts[i];
        }
        const std::vector<std::size_t> ks = wanted_of(job, ks_);
        const std::size_t most = std::ranges::max(ks);
        const auto vote = [&](std::size_t place, const Neighbours& nearest) {
            for (std::size_t position = 0; position < ks.size(); ++position) {
                voters.vote(nearest, ks[position], candidate_rows(job, position)[place]);
            }
        };

        std::vector<Index> unserved;
        for (Index place = 0; place < split.test.size(); ++place) {
            const Neighbours& list = lists_[split.test[place]];
            if (voters.copies_in(list) >= most || list.size() == features_.rows) {
                vote(place, list);
            } else {
                unserved.push_back(place);
            }
        }
        if (!unserved.empty()) {
            const Algebra algebra(job.context.cpu, job.context.stop);
            const std::vector<Index> queries = gather<Index>(split.test, unserved);
            Matrix copy;
            const auto search = [&](std::size_t i, std::span<const double> distances, double error) {
                vote(unserved[i],
                     nearest_of(features_, split.train, features_.row(queries[i], copy), distances, error, most));
            };
            Reference(algebra, features_, split.train).for_each(algebra, features_, queries, search);
        }
    }

    Features features_;
    std::vector<std::size_t> ks_;
    bool balance_;
    std::vector<Neighbours> lists_;
};

class Knn final : public BuiltInLearner {
public:
    explicit Knn(const Chosen& given)
        : BuiltInLearner(given.tree, serving_both(Output::probabilities, given.flag("balance")),
                         "knn " + given.word("balance")),
          k_(given.count("k")),
          balance_(given.flag("balance")) {}

    [[nodiscard]] std::string one_fit() const override { return "knn"; }

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        const Split all = without_weightless(training, whole_split(training));
        Voters voters{{}, all.counts, RowWeights(training, all, balance_).class_factors()};
        return std::make_unique<FittedKnn>(gather(training.features, all.train), gather(training.targets, all.train),
                                           gather(training.weights, all.train), std::move(voters), k_, context.cpu);
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        return preparation.steps.empty() ? std::make_unique<SharedNeighbours>(preparation, ks_of(preparation), balance_)
                                         : nullptr;
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        const Rows features = preparation.features;
        const std::size_t length =
            std::min(SharedNeighbours::list_length(std::ranges::max(ks_of(preparation))), features.rows);
        const std::size_t lists = features.rows * (2 * length + 120) * sizeof(Index);
        return {.shared = lists, .per_call = 2 * bytes_of(features) + lists};
    }

private:
    [[nodiscard]] std::vector<std::size_t> ks_of(const Preparation& preparation) const {
        return mapped(kin_of(this, preparation), &Knn::k_);
    }

    std::size_t k_;
    bool balance_;
};

}  // namespace
}  // namespace foldspan::models::neighbours

namespace foldspan::models {

Descriptor describe_knn() {
    return {.name = "knn",
            .meaning = "the nearest-neighbour rule",
            .citation = "Cover and Hart, 1967",
            .reference =
                "Cover TM, Hart PE (1967). Nearest neighbor pattern classification. IEEE Transactions on Information "
                "Theory 13, 21-27.",
            .parameters = {count_parameter("k", "[1,3,5,7,9,13,19,27,41]", "* neighbours")
                               .simplest(Parameter::Simpler::higher)
                               .going_on("[61,91,137]")
                               .worded("1", "1 neighbour"),
                           balance_parameter(), probability_parameter()},
            .make_model = [](const Chosen& given) { return Model(std::make_shared<neighbours::Knn>(given)); },
            .load_model = neighbours::load_knn,
            .version = 2,
            .flexibility = 2};
}

}  // namespace foldspan::models
