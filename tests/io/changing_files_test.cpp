#include "io/formats/bytes.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

#include <foldspan/read.hpp>

#include <fmt/core.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace foldspan::test {
namespace {

/// A matrix of doubles that are all `value`.
std::string npy_of(std::size_t rows, std::size_t cols, double value) {
    const std::string header = fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({}, {})}}", rows, cols);
    const std::vector<double> values(rows * cols, value);
    return std::string("\x93NUMPY\x01\0\x76\0", 10) + fmt::format("{:117}\n", header) +
           std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
}

TEST_CASE("a matrix that was read stays as it is when its file is overwritten or emptied") {
    // The larger file is mapped.
    for (const std::size_t cols : {3U, 110'000U}) {
        const TempFolder folder;
        const std::string labels = folder.write("y.csv", "y\n0.5\n1.5\n2.5\n3.5\n4.5\n5.5\n6.5\n7.5\n8.5\n9.5\n");
        const std::string path = folder.write("x.npy", npy_of(10, cols, 1));
        ReadOptions options;
        options.labels = labels;
        options.format.map = true;
        const Dataset data = read_dataset(path, options);
        const std::span cells(data.features().data, 10 * cols);
        folder.write("x.npy", npy_of(10, cols, 2));
        CHECK(std::ranges::count(cells, 1.0) == std::ssize(cells));
        std::filesystem::resize_file(path, 0);
        CHECK(std::ranges::count(cells, 1.0) == std::ssize(cells));
    }
}

TEST_CASE("a file that changes while it is read is refused, whatever its reader makes of it") {
    const TempFolder folder;
    for (const bool fails : {false, true}) {
        const std::string path = folder.write("table.csv", "x,y\n");
        const auto read = [&] {
            folder.write("table.csv", "x,y\n1,2\n");
            return fails ? throw Error("a row is too short") : 0;
        };
        CHECK_ERROR(io::reading_file(path, read), "table.csv changed while it was being read");
    }
}

TEST_CASE("a large file that is cut short after it was opened gives no signal") {
    const TempFolder folder;
    constexpr std::size_t size = std::size_t{20} << 20U;
    const std::string path = folder.write("table.csv", std::string(size, '1'));
    const io::Bytes bytes = io::Bytes::load(path, false);
    std::filesystem::resize_file(path, 0);
    CHECK(bytes.view().find_first_not_of('1') == std::string_view::npos);
    CHECK(bytes.view().size() == size);
    CHECK_FALSE(FileFormat().map);
}

TEST_CASE("a table is read whole inside a caller's cancelled task") {
    std::string text = "x,y\n";
    for (int row = 0; row < 200'000; ++row) {
        text += fmt::format("{},{}.5\n", row, row % 97);
    }
    const TempFolder folder;
    const std::string path = folder.write("table.csv", text);
    ReadOptions options;
    options.target = "y";
    tbb::task_group callers;
    double sum = 0;
    callers.run_and_wait([&] {
        callers.cancel();
        const Dataset data = read_dataset(path, options);
        sum = std::reduce(data.features().data, data.features().data + data.features().rows);
    });
    CHECK(sum == 200'000.0 * 199'999 / 2);
}

}  // namespace
}  // namespace foldspan::test
