#pragma once

#include "report/content/digits.hpp"

namespace foldspan::report {

enum class Content { text, number, interval };

struct Column {
    std::string title{};
    std::string key{};  ///< Its name in CSV.
    Content content = Content::text;
};

/// Keeps a number in full until it is known whether it is for reading or for CSV.
struct Cell {
    std::string text{};  ///< In a column of numbers, it replaces the rounded value.
    Value value{};
    Digits digits{};
    bool is_count = false;  ///< `text` is exact, and CSV takes it as it is.

    [[nodiscard]] Rounded rounded() const { return text.empty() ? digits.round(value) : Rounded{text}; }
};

inline Cell text_cell(std::string text) { return {.text = std::move(text)}; }
inline Cell value_cell(const Value& value, const Digits& digits) { return {.value = value, .digits = digits}; }
inline Cell count_cell(std::uint64_t count) { return {.text = std::to_string(count), .is_count = true}; }
inline Cell p_cell(double p) { return {p_value(p), {p}}; }

using Row = std::vector<Cell>;

/// A table in no particular format. Its texts may hold anything: whoever writes it escapes them.
struct Table {
    std::string caption{};
    std::vector<Column> columns{};
    std::size_t label_columns = 1;  ///< The first columns, which say what a row is about.
    std::vector<Row> rows{};
    std::vector<std::string> notes{};
};

}  // namespace foldspan::report
