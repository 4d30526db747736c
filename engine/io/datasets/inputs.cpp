#include "io/datasets/inputs.hpp"

#include "base/text.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/names.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

namespace foldspan::io {

Inputs::Inputs(const Bytes& bytes, const std::string& file, const std::filesystem::path& labels,
               const FileFormat& format, const std::vector<std::string>& expected) {
    if (labels.empty()) {
        table_.emplace(parse_any_format(bytes, file, format, expected));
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
        table_.emplace(parse_any_format(unpacked, file, format, {}));
    }
    labels_ = Table::read(labels, label_format, expected);
    if (labels_->rows() != rows()) {
        throw Error(fmt::format(
            "{} has {} but {} has {}. Give one row of labels for each, with NA for a gap.{}", file,
            counted(rows(), "row"), labels_->file(), labels_->rows(),
            labels_->rows() == names().size() ? " If samples are in columns, give FileFormat::transpose." : ""));
    }
}

std::vector<std::string> Inputs::notices() const {
    std::vector<std::string> all = table_ ? table_->notices() : std::vector<std::string>();
    for (std::size_t i = 0; labels_ && i < labels_->notices().size(); ++i) {
        all.push_back(labels_->file() + ": " + labels_->notices()[i]);
    }
    return all;
}

}  // namespace foldspan::io
