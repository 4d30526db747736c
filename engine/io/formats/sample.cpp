#include "io/formats/sample.hpp"

#include "io/formats/limits.hpp"
#include "io/formats/names.hpp"

#include <foldspan/error.hpp>

#include <algorithm>
#include <map>

namespace foldspan::io {
namespace {

SampleRow split_record(const Record& record, char delimiter) {
    SampleRow row{record};
    for (CellCursor cursor(record.text(), delimiter); !cursor.done();) {
        row.cells.push_back(cursor.next());
        if (!trimmed(row.cells.back().raw).empty()) {
            ++row.filled;
            row.extent = row.cells.size();
        }
    }
    // NumPy puts this sign before a header, and between blanks it would count as a cell.
    if (delimiter == ' ' && record.text().starts_with("# ") && row.filled > 1) {
        row.cells.erase(row.cells.begin());
        --row.filled;
        --row.extent;
    }
    return row;
}

}  // namespace

Sample take_sample(RecordScanner scanner, char delimiter) {
    constexpr std::size_t most_rows = 1000;
    // Wide rows count for no more than this, so that the sample always reaches below the header.
    constexpr std::size_t row_bytes = read_limits::mebibyte / 32;
    constexpr std::size_t most_bytes = 8 * row_bytes;
    Sample sample;
    try {
        for (std::size_t bytes = 0; sample.size() < most_rows && bytes < most_bytes;) {
            const auto record = scanner.next();
            if (!record) {
                break;
            }
            sample.push_back(split_record(*record, delimiter));
            bytes += std::min<std::size_t>(record->length, row_bytes);
        }
    } catch (const Error&) {
        if (sample.empty()) {
            throw;
        }
    }
    return sample;
}

std::size_t usual_width(const Sample& sample) {
    std::map<std::size_t, std::size_t> rows_of_width;
    std::size_t best = 1;
    std::size_t best_weight = 0;
    for (const SampleRow& row : sample) {
        const std::size_t width = row.cells.size();
        // A width counts from its second row on, so that one wordy title does not outweigh a small table.
        const std::size_t weight = rows_of_width[width]++ * width;
        if (weight >= best_weight) {
            best = width;
            best_weight = weight;
        }
    }
    return best;
}

ExpectedNames::ExpectedNames(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        std::string key = name_key(name);
        if (!key.empty() && !parse_number(key, {})) {
            keys_.push_back(std::move(key));
        }
    }
}

std::optional<std::size_t> ExpectedNames::find_in(const SampleRow& row) const {
    for (std::size_t column = 0; column < row.extent && !empty(); ++column) {
        const Cell cell = row.cells[column];
        if (parse_number(cell.raw, {})) {
            continue;
        }
        const std::string key = name_key(cell_text(cell));
        const bool behind_comment_sign = column == 0 && key.starts_with('#');
        if (std::ranges::any_of(keys_, [&](const std::string& expected) {
                return key == expected || (behind_comment_sign && key.substr(1) == expected);
            })) {
            return column;
        }
    }
    return std::nullopt;
}

}  // namespace foldspan::io
