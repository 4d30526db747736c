// Prints the median seconds to load a model, and to predict one row on one thread, then the first row's scores.

#include "base/parallel.hpp"

#include <foldspan/fit.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace {

double median_seconds(std::size_t calls, const std::function<void(std::size_t call)>& work) {
    std::vector<double> seconds(calls);
    for (std::size_t call = 0; call < calls; ++call) {
        const auto start = std::chrono::steady_clock::now();
        work(call);
        seconds[call] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(seconds);
    return seconds[calls / 2];
}

}  // namespace

int main(int argc, char** argv) try {
    using namespace foldspan;
    if (argc != 3) {
        fmt::print(stderr, "usage: time_saved MODEL NEW_ROWS\n");
        return 2;
    }
    with_threads(1, [&] {
        const double loading = median_seconds(11, [&](std::size_t /*call*/) { FittedModel::load(argv[1]); });
        const FittedModel model = FittedModel::load(argv[1]);
        const NewRows fresh = model.read_new(argv[2]);
        const Rows rows = fresh.features();
        const auto predict_row = [&](std::size_t call) {
            return model.predict(view(rows[call % rows.rows].data(), 1, rows.cols));
        };
        fmt::print("{} {}", loading, median_seconds(2000, predict_row));
        for (const double score : predict_row(0).scores) {
            fmt::print(" {}", score);
        }
    });
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
