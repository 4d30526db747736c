#include "io/formats/bytes.hpp"
#include "support/runs.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/fit.hpp>
#include <foldspan/linear.hpp>
#include <foldspan/read.hpp>

#include <fmt/ranges.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>

namespace foldspan::test {
namespace {

std::string npy_of(Rows rows) {
    const std::string header =
        fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({}, {})}}", rows.rows, rows.cols);
    return std::string("\x93NUMPY\x01\0\x76\0", 10) + fmt::format("{:117}\n", header) +
           std::string(reinterpret_cast<const char*>(rows.data), rows.rows * rows.cols * sizeof(double));
}

/// A matrix of doubles that are all `value`.
std::string npy_of(std::size_t rows, std::size_t cols, double value) {
    const std::vector<double> values(rows * cols, value);
    return npy_of({values.data(), rows, cols});
}

/// A matrix of 9 MB, with its targets.
struct LargeFile {
    LargeFile() {
        const Dataset data = random_values(11'000, 100, 1);
        path = folder.write("x.npy", npy_of(data.features()));
        options.labels = folder.write("y.csv", fmt::format("y\n{}\n", fmt::join(data.observations().targets, "\n")));
        options.format.map = true;
    }

    [[nodiscard]] Dataset in_place() const {
        ReadOptions own = options;
        own.format.largest_copy = 0;
        return read_dataset(path, own);
    }

    void change_a_cell() const { std::fstream(path).seekp(1000).write("changed!", 8); }

    TempFolder folder;
    std::string path;
    ReadOptions options;
};

TEST_CASE("a matrix that is used in place gives the numbers of its copy, and none once its file has changed") {
    const LargeFile file;
    const std::vector models{ridge({.alpha = 1})};
    const KFold plan{2, 1};
    const Dataset data = file.in_place();
    CHECK((numbers_of(evaluate(data, models, plan)) ==
           numbers_of(evaluate(read_dataset(file.path, file.options), models, plan))));
    file.change_a_cell();
    CHECK_ERROR(evaluate(data, models, plan), "x.npy changed");
    CHECK_ERROR(fit(data, models[0]), "x.npy changed");
}

TEST_CASE("no split is stored that was fitted while its file changed") {
    const LargeFile file;
    const Dataset data = file.in_place();
    const Options options{.threads = 1, .checkpoint = file.folder.path("saved")};
    const Model meddler = mean_model("mean", [&](const Training&, Context&) { file.change_a_cell(); });
    CHECK_ERROR(evaluate(data, {meddler}, KFold{2, 1}, options), "x.npy changed");
    file.folder.write("x.npy", npy_of(random_values(11'000, 100, 1).features()));
    CHECK(evaluate(file.in_place(), {mean_model("mean")}, KFold{2, 1}, options).run.splits_computed == 2);
}

TEST_CASE("features that need more than the limit on memory are refused unread, unless they are used in place") {
    LargeFile file;
    file.options.memory = std::size_t{4} << 20U;
    CHECK_ERROR(read_dataset(file.path, file.options), "and the limit is 4");
    CHECK(file.in_place().matrix().rows == 11'000);
    ReadOptions text;
    text.target = "fat";
    text.memory = 100'000;
    CHECK_ERROR(read_dataset("data/tecator.csv", text), "tecator.csv need");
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
