// The calibration study: how often intervals cover and tests reject, on data whose truth is known.

#include "base/text.hpp"
#include "calibration/lasso.hpp"
#include "calibration/tables.hpp"
#include "calibration/trial.hpp"

#include <foldspan/spec.hpp>

#include <fmt/core.h>
#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <chrono>

namespace foldspan::calibration {
namespace {

constexpr const char* usage = R"(usage: bench_calibration FOLDER [--sets N] [CELL]...

Runs the named cells, or all, but those that FOLDER already holds, and prints the tables.
--sets replaces each cell's number of data sets, for a quick look in a folder of its own.
Cells on real data other than tecator need FOLDSPAN_DATA.
)";

/// The threads never change the sums.
Tallies run_cell(const Cell& cell, const Population& population) {
    constexpr std::size_t sets_per_task = 20;
    const Model model = cell.model == "lasso" ? lasso(0.15) : parse_model(cell.model);
    return tbb::parallel_deterministic_reduce(
        tbb::blocked_range<std::size_t>(0, cell.sets, sets_per_task), Tallies{},
        [&](const tbb::blocked_range<std::size_t>& sets, Tallies tallies) {
            for (std::size_t set = sets.begin(); set < sets.end(); ++set) {
                run_trial(cell, model, population, set, tallies);
            }
            return tallies;
        },
        [](Tallies all, const Tallies& more) {
            for (const auto& [key, sums] : more) {
                add(all, key, sums);
            }
            return all;
        });
}

std::vector<Cell> chosen_cells(std::span<const std::string> arguments) {
    std::vector<Cell> cells = all_cells();
    if (arguments.size() >= 2 && arguments[0] == "--sets") {
        const double sets = to_number(arguments[1]).value_or(0);
        if (sets < 1 || sets > 1e9) {
            throw Error("--sets needs a number of data sets, not " + in_quotes(arguments[1]));
        }
        for (Cell& cell : cells) {
            cell.sets = static_cast<std::size_t>(sets);
        }
        arguments = arguments.subspan(2);
    }
    std::vector<Cell> chosen;
    for (const std::string& name : arguments) {
        const auto found = std::ranges::find(cells, name, &Cell::name);
        if (found == cells.end()) {
            std::vector<std::string> names;
            std::ranges::transform(cells, std::back_inserter(names), &Cell::name);
            throw_unknown("cell", name, names);
        }
        chosen.push_back(*found);
    }
    return chosen.empty() ? cells : chosen;
}

void run_study(const std::filesystem::path& folder, const std::vector<Cell>& cells) {
    std::filesystem::create_directories(folder);
    std::vector<Finished> finished;
    for (const Cell& cell : cells) {
        const std::filesystem::path path = folder / (cell.name + ".tsv");
        if (!std::filesystem::exists(path)) {
            const auto start = std::chrono::steady_clock::now();
            const std::optional<Population> population = make_population(cell);
            if (!population) {
                fmt::print(stderr, "{}: skipped, since {}.csv is not in FOLDSPAN_DATA\n", cell.name, cell.file);
                continue;
            }
            save(run_cell(cell, *population), path);
            const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
            fmt::print(stderr, "{}: {} data sets in {:.1f} s\n", cell.name, cell.sets, taken.count());
        }
        finished.push_back({cell, load(path)});
    }
    print_tables(finished);
}

}  // namespace
}  // namespace foldspan::calibration

int main(int argc, char** argv) try {
    namespace study = foldspan::calibration;
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.empty() || arguments[0].starts_with('-')) {
        std::fputs(study::usage, stderr);
        return 2;
    }
    study::run_study(arguments[0], study::chosen_cells(std::span(arguments).subspan(1)));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench_calibration: %s\n", error.what());
    return 1;
}
