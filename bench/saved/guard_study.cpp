// How often the guard flags held-out samples of real spectra, and rows that it should flag.

#include "base/lists.hpp"
#include "base/matrix.hpp"
#include "resample/random.hpp"

#include <foldspan/fit.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::bench {
namespace {

using Change = std::function<void(std::span<double> row)>;

Dataset training_rows(const Dataset& data, std::span<const Index> rows) {
    const auto features = std::make_shared<Matrix>(gather(data.features(), rows));
    const MatrixView matrix = view(features->data(), features->rows(), features->cols());
    const Labels labels = data.observations().labels();
    const std::vector<double> targets = gather(labels.targets, rows);
    const std::vector<Index> units = gather(labels.units, rows);
    const Dataset part =
        labels.classes > 0 ? Dataset::classification(matrix, std::vector<int>(targets.begin(), targets.end()), features)
                           : Dataset::regression(matrix, targets, features);
    return part.grouped_by(std::vector<int>(units.begin(), units.end())).with_columns(*data.columns());
}

/// Fills `row` with the nearest channels of a spectrum of `other`: on the axis if the two overlap, else end to end.
void copy_spectrum(const Dataset& other, Index which, std::span<const double> axis, std::span<double> row) {
    const std::vector<double>& theirs = other.columns()->positions;
    const bool overlap = theirs.front() < axis.back() && axis.front() < theirs.back();
    for (std::size_t column = 0; column < row.size(); ++column) {
        const auto on_axis = static_cast<std::size_t>(std::ranges::lower_bound(theirs, axis[column]) - theirs.begin());
        row[column] = other.features()[which][std::min(overlap ? on_axis : column * theirs.size() / row.size(),
                                                       theirs.size() - 1)];
    }
}

std::vector<Change> changes_of(const Dataset& data, const Dataset& other, Random& random) {
    const auto shift = [](std::ptrdiff_t channels) {
        return [channels](std::span<double> row) {
            std::shift_right(row.begin(), row.end(), channels);
            std::fill_n(row.begin(), channels, row.front());
        };
    };
    const auto noise = [&random](std::span<double> row) {
        const auto [low, high] = std::ranges::minmax(row);
        for (double& value : row) {
            value = (low + high) / 2 + resample::normal(random) * (high - low) / 4;
        }
    };
    const auto other_food = [&](std::span<double> row) {
        copy_spectrum(other, random.below(static_cast<Index>(other.features().rows)), data.columns()->positions, row);
    };
    return {shift(0),
            noise,
            [](std::span<double> row) { std::ranges::fill(row, 0.0); },
            [](std::span<double> row) { std::ranges::reverse(row); },
            other_food,
            shift(1),
            shift(2)};
}

void print_line(const Dataset& data, const Dataset& other, const std::string& spec) {
    constexpr KFold plan{10, 3};
    Random random(1);
    const std::vector<Change> changes = changes_of(data, other, random);
    std::vector<double> flagged(changes.size());
    for_each_split(data, plan, 0, [&](std::size_t /*repeat*/, std::size_t /*fold*/, const Split& split) {
        const FittedModel model =
            fit(training_rows(data, split.train), parse_model(spec), {.intervals = {.method = IntervalMethod::none}});
        for (std::size_t kind = 0; kind < changes.size(); ++kind) {
            Matrix rows = gather(data.features(), split.test);
            for (std::size_t row = 0; row < rows.rows(); ++row) {
                changes[kind](rows[row]);
            }
            const PredictedRows predicted = model.predict(view(rows.data(), rows.rows(), rows.cols()));
            flagged[kind] += static_cast<double>(std::ranges::count(predicted.flags, RowFlag::unlike_training));
        }
    });
    std::string shown = spec;
    if (const std::size_t bar = shown.find('|'); bar != std::string::npos) {
        shown.insert(bar, "\\");
    }
    fmt::print("| {} | `{}` |", data.source().name, shown);
    for (const double count : flagged) {
        fmt::print(" {:.1f} |", 100 * count / static_cast<double>(plan.repeats * data.features().rows));
    }
    fmt::print("\n");
}

/// Each meat in turn is new to a model of the other two.
void print_new_meats(const Dataset& meats) {
    fmt::print("\n| new meat | level 0.99 | level 0.9 |\n|---|---|---|\n");
    const Observations& all = meats.observations();
    for (std::size_t meat = 0; meat < all.classes.size(); ++meat) {
        const auto is_new = [&](Index row) { return all.targets[row] == static_cast<double>(meat); };
        const Dataset known = training_rows(meats, indices_where(all.targets.size(), std::not_fn(is_new)));
        const Matrix rows = gather(meats.features(), indices_where(all.targets.size(), is_new));
        fmt::print("| {} |", all.classes[meat]);
        for (const double level : {0.99, 0.9}) {
            const FittedModel model = fit(known, parse_model("plsda"), {.guard_level = level});
            const std::vector<RowFlag> flags = model.predict(view(rows.data(), rows.rows(), rows.cols())).flags;
            fmt::print(" {:.1f} |", 100 * static_cast<double>(std::ranges::count(flags, RowFlag::unlike_training)) /
                                        static_cast<double>(flags.size()));
        }
        fmt::print("\n");
    }
}

}  // namespace
}  // namespace foldspan::bench

int main(int argc, char** argv) try {
    using namespace foldspan;
    if (argc != 2) {
        fmt::print(stderr, "usage: guard_study DATA_FOLDER\n");
        return 2;
    }
    const std::filesystem::path folder = argv[1];
    const Dataset oils = read_dataset(folder / "olive_oil_ftir.csv", {.target = "origin", .group = "sample"});
    const Dataset wines = read_dataset(folder / "wine_ftir.csv", {.target = "variety", .group = "bottle"});
    const Dataset meats = read_dataset(folder / "fresh_meat_ftir.csv", {.target = "meat", .group = "sample"});
    const Dataset tecator =
        read_dataset(folder / "tecator.csv", {.target = "fat", .group = "sample", .ignore = {"grade"}});
    fmt::print("| data | model | held out | noise | zeros | reversed | another food | 1 channel | 2 channels |\n");
    fmt::print("|---|---|---|---|---|---|---|---|---|\n");
    for (const auto& [data, other] :
         {std::pair(oils, meats), std::pair(wines, oils), std::pair(meats, oils), std::pair(tecator, oils)}) {
        const std::string pls = data.task() == Task::regression ? "pls" : "plsda";
        for (const std::string& spec : {pls, "snv | " + pls, std::string("ridge")}) {
            bench::print_line(data, other, spec);
        }
    }
    bench::print_new_meats(meats);
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
