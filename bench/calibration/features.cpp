// How often an explanation names features that do not matter, and how often its intervals hold the truth.
// Usage: bench_feature_calibration [DATA SETS]

#include "base/matrix.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "resample/random.hpp"

#include <foldspan/foldspan.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foldspan::bench {
namespace {

constexpr std::size_t columns = 100;
/// Columns are correlated within blocks. Only the first block has anything to do with the target.
constexpr std::size_t block = 20;
constexpr std::size_t fresh_rows = 6000;

struct Cell {
    std::string spec;
    Task task = Task::regression;
    std::size_t units = 0;
    std::size_t copies = 1;
    double correlation = 0;
    bool has_signal = false;
    bool is_skewed = false;
    std::size_t thinning = 1;  ///< It gets one in so many of the data sets.
};

void add_correlated(std::span<double> row, double correlation, double size, Random& random) {
    double value = 0;
    for (std::size_t col = 0; col < row.size(); ++col) {
        const double kept = col % block == 0 ? 0 : correlation;
        value = kept * value + std::sqrt(1 - kept * kept) * resample::normal(random);
        row[col] += size * value;
    }
}

Dataset draw(const Cell& cell, std::size_t units, std::size_t copies, Random random) {
    const auto features = std::make_shared<Matrix>(units * copies, columns);
    std::vector<double> targets;
    std::vector<int> groups;
    for (std::size_t unit = 0; unit < units; ++unit) {
        std::vector<double> own(columns);
        add_correlated(own, cell.correlation, 1, random);
        const double target = resample::normal(random) + (cell.has_signal ? own[2] + own[7] - own[17] : 0);
        for (std::size_t copy = 0; copy < copies; ++copy) {
            const std::span<double> row = (*features)[targets.size()];
            std::ranges::copy(own, row.begin());
            add_correlated(row, cell.correlation, cell.copies > 1 ? 0.5 : 0, random);
            std::ranges::transform(row, row.begin(),
                                   [&](double value) { return cell.is_skewed ? std::exp(value) : value; });
            targets.push_back(target);
            groups.push_back(static_cast<int>(unit));
        }
    }
    const MatrixView matrix = view(features->data(), features->rows(), columns);
    std::vector<int> labels(targets.size());
    std::ranges::transform(targets, labels.begin(), [](double target) { return target > 0 ? 1 : 0; });
    const Dataset data = cell.task == Task::regression ? Dataset::regression(matrix, targets, features)
                                                       : Dataset::classification(matrix, labels, features);
    return copies > 1 ? data.grouped_by(groups) : data;
}

/// For each band, the rise in the loss on fresh rows of the model that is fitted to all of `data`.
std::vector<double> true_rises(const Model& model, const Dataset& data, const Explanation& explanation,
                               const Dataset& fresh) {
    const std::vector<Index> once(data.features().rows, 1);
    Context context;
    const auto fitted = model.learner().fit({data.observations().labels(), data.features(), once}, context);
    std::vector<Index> rows(fresh_rows);
    std::iota(rows.begin(), rows.end(), Index{0});
    Matrix mixed = gather(fresh.features(), rows);
    Matrix outputs(fresh_rows, data.task() == Task::regression ? 1 : 2);
    // With two classes, the Brier score is the squared error of the last output.
    const auto loss = [&] {
        fitted->predict(mixed.view(), outputs.mutable_view());
        double sum = 0;
        for (const Index row : rows) {
            sum += std::pow(outputs[row].back() - fresh.observations().targets[row], 2);
        }
        return sum / fresh_rows;
    };
    const double before = loss();
    std::vector<double> rises;
    for (const Explanation::Band& band : explanation.reliance) {
        const auto lend = [&, first = std::stoul(band.from) - 1, end = std::stoul(band.to)](std::size_t shift) {
            for (const Index row : rows) {
                std::copy_n(&fresh.features()[(row + shift) % fresh_rows][first], end - first, &mixed[row][first]);
            }
        };
        lend(1);
        rises.push_back(loss() - before);
        lend(0);
    }
    return rises;
}

struct Share {
    double hits = 0;
    double trials = 0;

    void add(bool is_hit) {
        hits += is_hit ? 1 : 0;
        ++trials;
    }
    [[nodiscard]] std::string text() const { return trials > 0 ? fmt::format("{:.1f}", 100 * hits / trials) : ""; }
};

struct Trial {
    Explanation explanation;
    std::vector<double> rises;
};

/// For the columns of the first block, and for the others. The truth is the mean estimate over all data sets.
std::array<Share, 2> coefficient_coverage(std::span<const Trial> trials) {
    std::array<Share, 2> covered;
    for (std::size_t col = 0; col < columns && !trials.front().explanation.coefficients.empty(); ++col) {
        double truth = 0;
        for (const Trial& trial : trials) {
            truth += trial.explanation.coefficients.back().estimate[col] / static_cast<double>(trials.size());
        }
        for (const Trial& trial : trials) {
            const Explanation::Coefficients& found = trial.explanation.coefficients.back();
            covered.at(col < block ? 0 : 1).add(found.low[col] <= truth && truth <= found.high[col]);
        }
    }
    return covered;
}

void print(const Cell& cell, std::span<const Trial> trials) {
    const std::size_t first_null = cell.has_signal ? block : 0;
    Share any_false;
    Share any_vip;
    Share vip;
    std::array<Share, 2> bands;
    double false_discoveries = 0;
    for (const auto& [explanation, rises] : trials) {
        const auto count = [](std::span<const double> values, std::size_t first, const auto& holds) {
            return static_cast<double>(std::ranges::count_if(values.subspan(first), holds));
        };
        const auto passes = [](double p) { return p < 0.05; };
        any_false.add(count(explanation.association.p_adjusted, first_null, passes) > 0);
        false_discoveries += count(explanation.association.q, first_null, passes) /
                             std::max(count(explanation.association.q, 0, passes), 1.0);
        if (!explanation.vip.estimate.empty()) {
            const double above = count(explanation.vip.estimate, first_null, [](double value) { return value > 1; });
            any_vip.add(above > 0);
            vip = {vip.hits + above, vip.trials + static_cast<double>(columns - first_null)};
        }
        for (std::size_t index = 0; index < rises.size(); ++index) {
            const Explanation::Band& band = explanation.reliance[index];
            bands.at(std::stoul(band.to) <= block ? 0 : 1).add(band.low <= rises[index] && rises[index] <= band.high);
        }
    }
    const std::array<Share, 2> coefficients = coefficient_coverage(trials);
    std::string spec = cell.spec.substr(cell.spec.rfind(' ') + 1);
    spec.resize(spec.find('('));
    fmt::print("| {} | {} | {} x {} | {}{} | {} | {} | {} | {} | {} | {} | {} | {} | {} |\n", spec,
               cell.task == Task::regression ? "values" : "classes", cell.units, cell.copies, cell.correlation,
               cell.is_skewed ? ", skewed" : "", cell.has_signal ? "yes" : "no", any_false.text(),
               Share{false_discoveries, any_false.trials}.text(), any_vip.text(), vip.text(), coefficients[0].text(),
               coefficients[1].text(), bands[0].text(), bands[1].text());
    static_cast<void>(std::fflush(stdout));
}

void study(const Cell& cell, std::size_t data_sets, std::size_t number) {
    const Model model = parse_model(cell.spec);
    const Dataset fresh = draw(cell, fresh_rows, 1, Random(number, "fresh rows"));
    std::vector<Trial> trials(std::max<std::size_t>(data_sets / cell.thinning, 1));
    for_each_index(trials.size(), [&](std::size_t index) {
        const Dataset data = draw(cell, cell.units, cell.copies, Random(number, "data set", index));
        Options options;
        options.threads = 1;
        options.explain = true;
        options.statistics.seed = index;
        const Explanation explanation =
            evaluate(data, {model}, KFold{}, options).models[0].explanation.value_or(Explanation());
        trials[index] = {explanation, true_rises(model, data, explanation, fresh)};
    });
    print(cell, trials);
}

std::vector<Cell> cells() {
    using enum Task;
    const std::string pls = "scale | pls(components=2)";
    const std::string plsda = "scale | plsda(components=2)";
    const std::string ridge = "scale | ridge(alpha=50)";
    std::vector<Cell> all;
    for (const bool has_signal : {false, true}) {
        all.push_back({pls, regression, 40, 1, 0.8, has_signal});
        all.push_back({plsda, classification, 60, 1, 0.8, has_signal});
        all.push_back({plsda, classification, 40, 3, 0.8, has_signal});
        all.push_back({plsda, classification, 80, 1, 0.5, has_signal, true});
        all.push_back({ridge, regression, 60, 3, 0.8, has_signal});
    }
    all.push_back({pls, regression, 200, 1, 0.8, true});
    all.push_back({plsda, classification, 200, 1, 0.8, true});
    all.push_back({"forest(trees=30)", classification, 60, 1, 0.8, true, false, 4});
    return all;
}

}  // namespace
}  // namespace foldspan::bench

int main(int count, char** arguments) {
    using namespace foldspan;
    const std::size_t data_sets =
        count > 1 ? static_cast<std::size_t>(std::max(to_number(arguments[1]).value_or(1), 1.0)) : 1000;
    fmt::print(
        "| model | target | units x rows | correlation | signal | any false p | false q | any false VIP | false VIP | "
        "coefficients, first block | other | bands, first block | other |\n");
    fmt::print("|---|---|---|---|---|---|---|---|---|---|---|---|---|\n");
    std::size_t number = 0;
    for (const bench::Cell& cell : bench::cells()) {
        bench::study(cell, data_sets, number++);
    }
}
