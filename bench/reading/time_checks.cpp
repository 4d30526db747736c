// Times the checks of a generated table beside the reading of its CSV, on one thread.

#include "data/checks.hpp"
#include "io/datasets/reading.hpp"

#include <foldspan/random.hpp>

#include <fmt/format.h>
#include <tbb/global_control.h>

#include <chrono>

namespace foldspan::bench {
namespace {

/// Numbers of four decimals under an axis, beside two classes or a measured target.
std::string table_of(std::size_t rows, std::size_t cols, bool has_classes) {
    Random random(1);
    std::string text = "y";
    for (std::size_t col = 0; col < cols; ++col) {
        fmt::format_to(std::back_inserter(text), ",x{}", col + 1);
    }
    for (std::size_t row = 0; row < rows; ++row) {
        fmt::format_to(std::back_inserter(text), "\n{}", has_classes ? random.below(2) : random.below(100'000) / 100.0);
        for (std::size_t col = 0; col < cols; ++col) {
            fmt::format_to(std::back_inserter(text), ",{}.{:04}", random.below(10), random.below(10'000));
        }
    }
    return text;
}

double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void print_line(std::size_t rows, std::size_t cols, bool has_classes) {
    const io::Bytes bytes(table_of(rows, cols, has_classes));
    const ReadOptions options{.target = "y"};
    std::optional<io::Reading> reading;
    const double whole = seconds_of([&] { reading = io::read_data(bytes, "table", options); });

    // The reader's own checks are timed by making them again, on the same table.
    const io::Inputs inputs(bytes, "table", options, {"y"});
    io::Draft draft{inputs, reading->schema.roles, inputs.remarks()};
    draft.outcomes = io::read_outcomes(inputs.labels(), draft.roles, options.task, draft.remarks);
    draft.coding = reading->schema.coding;
    draft.features = io::read_features(inputs, draft.outcomes.rows, draft.coding, draft.remarks);
    FeatureColumns columns = *reading->data.columns();
    const double of_table = seconds_of([&] {
        static_cast<void>(io::find_totals(draft));
        io::drop_numbered_ids(draft);
        io::drop_extras(draft, columns);
        io::check_gaps(draft);
        io::check_restating(draft);
    });
    const double of_plan = seconds_of([&] { data::checked_for(reading->data, KFold{}); });
    fmt::print("| {} x {} | {} | {:.2f} | {:.3f} | {:.3f} | {:.1f}% |\n", rows, cols,
               has_classes ? "classes" : "values", whole - of_table, of_table, of_plan,
               100 * (of_table + of_plan) / (whole - of_table));
}

}  // namespace
}  // namespace foldspan::bench

int main() try {
    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 1);
    fmt::print(
        "| shape | target | reading, s | the table's checks, s | the plan's, s | share |\n|---|---|---|---|---|---|\n");
    for (const bool has_classes : {false, true}) {
        foldspan::bench::print_line(1'000'000, 100, has_classes);
        foldspan::bench::print_line(400, 200'000, has_classes);
    }
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
