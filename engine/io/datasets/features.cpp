#include "io/datasets/features.hpp"

#include "base/text.hpp"
#include "io/formats/limits.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace foldspan::io {
namespace {

constexpr double gap = std::numeric_limits<double>::quiet_NaN();

void code_one_hot(const Factor& factor, const FeatureColumn& feature, std::size_t slot, const std::string& name,
                  MutableRows out, Remarks& remarks) {
    std::unordered_map<std::string_view, std::size_t> slot_of;
    for (const std::string& level : feature.levels) {
        slot_of.emplace(level, slot + slot_of.size());
    }
    for (std::size_t row = 0; row < out.rows; ++row) {
        if (factor.codes[row] == Factor::gap) {
            std::ranges::fill(out[row].subspan(slot, feature.width()), gap);
        } else if (const auto found = slot_of.find(factor.levels[factor.codes[row]]); found != slot_of.end()) {
            out[row][found->second] = 1;
        }
    }
    std::vector<std::string> unseen = factor.levels;
    std::erase_if(unseen, [&](const std::string& level) { return slot_of.contains(level); });
    if (!unseen.empty()) {
        remarks.warnings.push_back(fmt::format(
            "{} has values that the training data lacks, so those rows get 0 in all of its one-hot features: {}.{}",
            in_quotes(name), listed(unseen, 8), did_you_mean(unseen.front(), feature.levels)));
    }
}

void fill_from_table(const Table& table, std::span<const Index> rows, const Coding& coding, MutableRows out,
                     Remarks& remarks) {
    std::vector<Placement> numbers;
    std::vector<std::size_t> text_columns;
    std::vector<std::pair<const FeatureColumn*, std::size_t>> text_slots;
    std::size_t slot = 0;
    for (const FeatureColumn& feature : coding) {
        if (feature.levels.empty()) {
            numbers.push_back({feature.column, slot});
        } else {
            text_columns.push_back(feature.column);
            text_slots.emplace_back(&feature, slot);
        }
        slot += feature.width();
    }
    read_numbers(table, rows, std::move(numbers), out, Table::Infinities::refuse,
                 " If the column holds no measurements, give it to ReadOptions::ignore or ReadOptions::categorical.");
    const std::vector<Factor> factors = read_factors(table, rows, text_columns);
    for (std::size_t k = 0; k < factors.size(); ++k) {
        code_one_hot(factors[k], *text_slots[k].first, text_slots[k].second, table.names()[text_columns[k]], out,
                     remarks);
    }
}

[[noreturn]] void refuse_infinity(const NpyArray& array, std::size_t row, std::size_t column) {
    throw Error(
        fmt::format("{}, row {}, column {}: the value is infinite. Correct it, or read it as a missing value with "
                    "FileFormat::missing = inf and FileFormat::missing = -inf.",
                    array.file(), row + 1, column + 1));
}

void fill_from_array(const NpyArray& array, std::span<const Index> rows, const Coding& coding, const FileFormat& format,
                     MutableRows out) {
    const CellSyntax syntax({}, array.with_stored_marks(format));
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t slot = 0; slot < coding.size(); ++slot) {
            const double value = array.number(rows[i], coding[slot].column);
            out[i][slot] = syntax.marks_gap(value) ? gap : value;
            if (std::isinf(out[i][slot])) {
                refuse_infinity(array, rows[i], coding[slot].column);
            }
        }
    }
}

std::optional<Features> whole_array(const NpyArray& array, std::size_t rows, const Coding& coding,
                                    const FileFormat& format) {
    const bool is_whole = array.rows() == rows && array.cols() == coding.size() && format.missing.empty();
    std::shared_ptr<const void> owner;
    const auto values = is_whole ? array.as_rows(owner) : std::nullopt;
    if (!values) {
        return std::nullopt;
    }
    const std::span cells(values->data, values->rows * values->cols);
    if (const auto found = std::ranges::find_if(cells, [](double value) { return std::isinf(value); });
        found != cells.end()) {
        const auto cell = static_cast<std::size_t>(found - cells.begin());
        refuse_infinity(array, cell / values->cols, cell % values->cols);
    }
    return Features{*values, owner};
}

}  // namespace

Features read_features(const Inputs& inputs, std::span<const Index> rows, const Coding& coding,
                       const FileFormat& format, Remarks& remarks) {
    if (inputs.array() != nullptr) {
        if (auto features = whole_array(*inputs.array(), rows.size(), coding, format)) {
            return *features;
        }
    }
    std::size_t width = 0;
    for (const FeatureColumn& feature : coding) {
        width += feature.width();
    }
    if (width > coding.size() &&
        (width > read_limits::columns || rows.size() * width * sizeof(double) >
                                             read_limits::expanded_bytes(inputs.table()->grid().bytes.view().size()))) {
        throw Error(
            fmt::format("{}: coded one-hot, its text columns would give {} x {} features, beyond the limit for "
                        "a file of its size. Leave out those with many values.",
                        inputs.file(), rows.size(), width));
    }
    const auto matrix = std::make_shared<Matrix>(rows.size(), width);
    if (inputs.array() != nullptr) {
        fill_from_array(*inputs.array(), rows, coding, format, matrix->mutable_view());
    } else {
        fill_from_table(*inputs.table(), rows, coding, matrix->mutable_view(), remarks);
    }
    return {matrix->view(), matrix};
}

}  // namespace foldspan::io
