// Reads one file as `foldspan run` does, and prints the seconds taken and the sum of the features.

#include <foldspan/read.hpp>

#include <fmt/core.h>
#include <tbb/global_control.h>

#include <chrono>
#include <numeric>

int main(int argc, char** argv) try {
    if (argc != 4) {
        fmt::print(stderr, "usage: time_reading FILE TARGET THREADS\n");
        return 2;
    }
    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, std::stoul(argv[3]));
    const auto start = std::chrono::steady_clock::now();
    const foldspan::Dataset data = foldspan::read_dataset(argv[1], {.target = argv[2]});
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

    const foldspan::Rows features = data.features();
    fmt::print("{} {}\n", elapsed.count(), std::reduce(features.data, features.data + features.rows * features.cols));
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
