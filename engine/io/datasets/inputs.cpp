#include "io/datasets/inputs.hpp"

#include "base/text.hpp"
#include "io/datasets/selection.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/names.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

namespace foldspan::io {

namespace {

/// Takes out the rows of a transposed table that were columns of annotations in the file.
Grid without_annotations(Grid grid, const std::vector<std::string>& annotations) {
    if (annotations.empty()) {
        return grid;
    }
    const std::size_t above = grid.header ? 1 : 0;
    std::vector<std::string> names(above, grid.names.front());
    for (std::size_t row = 0; row < grid.records.size(); ++row) {
        names.push_back(cell_text(grid.cell(row, 0)));
    }
    const std::vector<bool> marks = ColumnSelector(names, grid.file).many(annotations);
    std::deque<Record> kept;
    std::vector<std::string> dropped;
    for (std::size_t row = 0; row < grid.records.size(); ++row) {
        if (marks[above + row]) {
            dropped.push_back(names[above + row]);
        } else {
            kept.push_back(grid.records[row]);
        }
    }
    if (kept.empty()) {
        throw Error(fmt::format("{} has no sample left. Give fewer columns to FileFormat::annotations.", grid.file));
    }
    grid.records = std::move(kept);
    if (!dropped.empty()) {
        grid.notices.push_back(fmt::format("Left out by FileFormat::annotations: {}.", listed(dropped, 8)));
    }
    return grid;
}

}  // namespace

Inputs::Inputs(const Bytes& bytes, const std::string& file, const ReadOptions& options,
               const std::vector<std::string>& expected) {
    const FileFormat& format = options.format;
    if (options.labels.empty()) {
        table_.emplace(without_annotations(parse_any_format(bytes, file, format, expected), format.annotations));
        return;
    }
    FileFormat label_format{.encoding = format.encoding, .missing = format.missing, .not_missing = format.not_missing};
    if (const Bytes unpacked = gunzip(bytes, file); is_npy(unpacked.view())) {
        array_.emplace(unpacked, file, format.transpose);
        if (array_->holds_text()) {
            throw Error(fmt::format("{} holds text, not features. Save it with .astype(float).", file));
        }
        for (std::size_t column = 0; column < array_->cols(); ++column) {
            positions_.push_back(unnamed_column(column));
        }
        label_format = format;
        label_format.transpose = false;
    } else {
        table_.emplace(without_annotations(parse_any_format(unpacked, file, format, {}), format.annotations));
    }
    const Bytes stored = Bytes::load(options.labels);
    labels_.emplace(parse_any_format(stored, file_label(options.labels), label_format, expected));
    // Where the data's header was given, it may be that the labels have one of numbers too.
    if (format.header.value_or(false) && !labels_->grid().header && labels_->rows() == rows() + 1) {
        label_format.header = true;
        labels_.emplace(parse_any_format(stored, file_label(options.labels), label_format, expected));
    }
    join_ = table_ ? join_by_id(*table_, *labels_, options.id) : std::nullopt;
    if (join_) {
        labels_ = join_->labels;
    }
    if (labels_->rows() != rows()) {
        refuse_row_counts(format);
    }
}

void Inputs::refuse_row_counts(const FileFormat& format) const {
    std::string cause;
    if (labels().rows() == names().size()) {
        cause = " If samples are in columns, give FileFormat::transpose.";
    } else if (labels().rows() > rows() && !labels().grid().header) {
        cause = fmt::format(" If {} is a header, give FileFormat::header = true, or name its columns in words.",
                            labels().place(0));
    } else if (table_ && labels().rows() < rows()) {
        cause = fmt::format(" If {} is no sample, give FileFormat::{}.", table_->place(0),
                            !has_header() ? "header = true"
                                          : fmt::format("{} = {}", format.transpose ? "annotations" : "drop_lines",
                                                        table_->grid().records.front().line));
    }
    throw Error(fmt::format("{} has {} but {} has {}. Give one row of labels for each, with NA for a missing label.{}",
                            file(), counted(rows(), "row"), labels().file(), labels().rows(), cause));
}

std::vector<std::string> Inputs::notices() const {
    std::vector<std::string> all = table_ ? table_->notices() : std::vector<std::string>();
    for (std::size_t i = 0; labels_ && i < labels_->notices().size(); ++i) {
        all.push_back(labels_->file() + ": " + labels_->notices()[i]);
    }
    if (join_) {
        all.push_back(join_->notice);
    }
    return all;
}

}  // namespace foldspan::io
