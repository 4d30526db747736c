#include "base/matrix.hpp"
#include "base/text.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/limits.hpp"

#include <utf8proc.h>
#include <Eigen/Core>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

namespace foldspan::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

[[noreturn]] void damaged_npy(const std::string& file, std::string_view cause) {
    throw_error("{} is a damaged .npy file: {}. Save it again with numpy.save.", file, cause);
}

std::uint64_t unsigned_value(std::string_view bytes, bool big_endian) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        value = value << 8U | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
    }
    return value;
}

/// What follows a key of the header, which is a Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key, const std::string& file) {
    const std::size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos) {
        damaged_npy(file, fmt::format("its header has no {}", key));
    }
    return trimmed(header.substr(colon + 1));
}

std::vector<std::size_t> parse_shape(std::string_view text, const std::string& file) {
    const std::size_t close = text.find(')');
    if (!text.starts_with('(') || close == std::string_view::npos) {
        damaged_npy(file, "its shape is not a tuple");
    }
    std::vector<std::size_t> shape;
    for (CellCursor cursor(text.substr(1, close - 1), ','); !cursor.done();) {
        const std::string_view digits = trimmed(cursor.next().raw);
        // Python 2 wrote an L after a long integer.
        if (const auto size = to_count(digits.substr(0, digits.find('L')))) {
            shape.push_back(*size);
        } else if (!digits.empty()) {
            damaged_npy(file, "its shape is not made of whole numbers");
        }
    }
    return shape;
}

/// A NumPy array of one or two dimensions, read in place. One dimension is one column.
class NpyArray {
public:
    NpyArray(Bytes bytes, std::string file, bool transpose) : bytes_(std::move(bytes)), file_(std::move(file)) {
        const std::string_view all = bytes_.view();
        constexpr std::size_t length_at = magic.size() + 2;
        if (all.size() < length_at + 4 || all[magic.size()] < 1 || all[magic.size()] > 3) {
            damaged_npy(file_, "its version is not 1, 2 or 3");
        }
        const std::size_t header_at = length_at + (all[magic.size()] == 1 ? 2 : 4);
        const std::size_t length = unsigned_value(all.substr(length_at, header_at - length_at), false);
        if (length > std::min(all.size() - header_at, read_limits::cell_bytes)) {
            damaged_npy(file_, "its header is cut short");
        }
        const std::string_view header = all.substr(header_at, length);
        read_type(value_of(header, "descr", file_));
        column_major_ = value_of(header, "fortran_order", file_).starts_with("True") != transpose;
        const auto shape = parse_shape(value_of(header, "shape", file_), file_);
        refuse_if(shape.empty() || shape.size() > 2 || std::ranges::min(shape) == 0,
                  "{} has {}{}. Save it as rows x features.", file_, counted(shape.size(), "dimension"),
                  contains(shape, 0U) ? " but is an empty array" : "");
        rows_ = shape.front();
        cols_ = shape.size() == 2 ? shape.back() : 1;
        if (transpose) {
            std::swap(rows_, cols_);
        }
        bytes_ = bytes_.without_prefix(header_at + length);
        if (bytes_.view().size() / item_bytes_ / cols_ < rows_) {
            damaged_npy(file_, fmt::format("it is too short for {} x {} items", rows_, cols_));
        }
        refuse_if(cols_ > read_limits::columns || rows_ > read_limits::lines,
                  "{} is {} x {}, beyond the limit of {} rows or {} columns. Use a part of it.", file_, rows_, cols_,
                  read_limits::lines, read_limits::columns);
    }

    [[nodiscard]] bool holds_text() const { return kind_ == 'U' || kind_ == 'S'; }
    [[nodiscard]] double number(std::size_t row, std::size_t col) const {
        const std::string_view bytes = item(row, col);
        if (kind_ != 'f') {
            return kind_ == 'i' ? static_cast<double>(signed_value(bytes)) : static_cast<double>(bits(bytes));
        }
        if (item_bytes_ == sizeof(double)) {
            return std::bit_cast<double>(bits(bytes));
        }
        if (item_bytes_ == sizeof(float)) {
            return std::bit_cast<float>(static_cast<std::uint32_t>(bits(bytes)));
        }
        return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(static_cast<std::uint16_t>(bits(bytes))));
    }

    [[nodiscard]] Frame to_frame(std::size_t memory) const {
        Frame frame{.name = file_, .owner = bytes_.owner(), .counts_from = 1};
        const std::string_view all = bytes_.view().substr(0, rows_ * cols_ * item_bytes_);
        const void* first = all.data();
        if (!as_stored(first)) {
            require_room(rows_ * cols_ * sizeof(double), memory, file_);
            const auto doubles = std::make_shared<Matrix>(rows_, cols_);
            for (std::size_t cell = 0; cell < rows_ * cols_; ++cell) {
                doubles->data()[cell] = number(cell / cols_, cell % cols_);
            }
            frame.numbers = doubles->view();
            frame.owner = doubles;
            return frame;
        }
        const bool is_usable = frame.owner && reinterpret_cast<std::uintptr_t>(first) % item_bytes_ == 0;
        frame.mapped = is_usable ? bytes_.in_place() : "";
        require_room(frame.mapped.empty() || column_major_ ? all.size() : 0, memory, file_);
        if (!is_usable) {
            const std::shared_ptr<void> copy(allocate_aligned(all.size()), free_aligned);
            for (std::size_t done = 0; done < all.size(); done += read_limits::mebibyte) {
                const std::string_view part = all.substr(done, read_limits::mebibyte);
                part.copy(static_cast<char*>(copy.get()) + done, part.size());
                bytes_.release(part);
            }
            first = copy.get();
            frame.owner = copy;
        }
        frame.numbers = view(*as_stored(first), rows_, cols_, column_major_ ? Layout::column_major : Layout::row_major);
        return frame;
    }

    /// `format` with each number that marks a gap also as this array would store it.
    [[nodiscard]] FileFormat with_stored_marks(FileFormat format) const {
        for (std::size_t i = format.missing.size(); kind_ == 'f' && item_bytes_ == sizeof(float) && i-- > 0;) {
            const auto mark = parse_number(trimmed(format.missing[i]), {});
            if (mark && std::abs(*mark) <= 1.0000001 * std::numeric_limits<float>::max()) {
                format.missing.push_back(fmt::format("{}", static_cast<double>(static_cast<float>(*mark))));
            }
        }
        return format;
    }

    /// The array as a table without a header.
    [[nodiscard]] Grid to_grid(const FileFormat& format) const {
        std::string table;
        for (std::size_t row = 0; row < rows_; ++row) {
            for (std::size_t col = 0; col < cols_; ++col) {
                append_cell(table, text(row, col), '\t');
                table += col + 1 < cols_ ? '\t' : '\n';
            }
        }
        return parse_rewritten(
            {.bytes = to_utf8(Bytes(std::move(table)), "", file_), .file = file_, .line_word = "row"},
            with_stored_marks(format), false);
    }

private:
    /// Nothing unless the engine reads such items in place.
    [[nodiscard]] std::optional<MatrixData> as_stored(const void* first) const {
        const std::map<std::pair<char, std::size_t>, MatrixData> types{
            {{'f', 8}, static_cast<const double*>(first)},       {{'f', 4}, static_cast<const float*>(first)},
            {{'i', 1}, static_cast<const std::int8_t*>(first)},  {{'u', 1}, static_cast<const std::uint8_t*>(first)},
            {{'b', 1}, static_cast<const std::uint8_t*>(first)}, {{'i', 2}, static_cast<const std::int16_t*>(first)},
            {{'u', 2}, static_cast<const std::uint16_t*>(first)}};
        const auto type = types.find({kind_, item_bytes_});
        const bool is_native = item_bytes_ == 1 || big_endian_ == (std::endian::native == std::endian::big);
        return type != types.end() && is_native ? std::optional(type->second) : std::nullopt;
    }

    void read_type(std::string_view descriptor) {
        // As in '<f8': a quote, the byte order, the kind and the size.
        std::size_t size = 0;
        if (descriptor.size() > 3 && (descriptor.front() == '\'' || descriptor.front() == '"')) {
            size = to_count(descriptor.substr(3, descriptor.find(descriptor.front(), 3) - 3)).value_or(0);
            big_endian_ = descriptor[1] == '>';
            kind_ = descriptor[2];
        }
        const bool is_number = std::string_view("fiub").find(kind_) != std::string_view::npos &&
                               std::has_single_bit(size) && size <= 8 && (kind_ != 'f' || size > 1);
        const bool is_text = holds_text() && size > 0 && size <= read_limits::cell_bytes;
        refuse_if(!is_number && !is_text,
                  "{} holds items of type {}, which are neither real numbers nor text. Save it with .astype(float), or "
                  "labels with .astype(str).",
                  file_, printable(descriptor.substr(0, std::min<std::size_t>(descriptor.find(','), 40))));
        item_bytes_ = kind_ == 'U' ? 4 * size : size;
    }

    [[nodiscard]] std::string_view item(std::size_t row, std::size_t col) const {
        return bytes_.view().substr((column_major_ ? col * rows_ + row : row * cols_ + col) * item_bytes_, item_bytes_);
    }

    [[nodiscard]] std::uint64_t bits(std::string_view item) const { return unsigned_value(item, big_endian_); }

    [[nodiscard]] std::int64_t signed_value(std::string_view item) const {
        const std::size_t unused = 64 - 8 * item.size();
        return static_cast<std::int64_t>(bits(item) << unused) >> unused;
    }

    [[nodiscard]] std::string text(std::size_t row, std::size_t col) const {
        std::string_view bytes = item(row, col);
        if (kind_ == 'f') {
            return fmt::format("{}", number(row, col));
        }
        if (!holds_text()) {
            return kind_ == 'i' ? std::to_string(signed_value(bytes)) : std::to_string(bits(bytes));
        }
        const std::size_t unit = kind_ == 'U' ? 4 : 1;
        while (!bytes.empty() && bits(bytes.substr(bytes.size() - unit)) == 0) {
            bytes.remove_suffix(unit);
        }
        std::string label(kind_ == 'U' ? "" : bytes);
        for (; kind_ == 'U' && !bytes.empty(); bytes.remove_prefix(unit)) {
            const auto code = static_cast<utf8proc_int32_t>(bits(bytes.substr(0, unit)));
            if (!utf8proc_codepoint_valid(code)) {
                damaged_npy(file_, fmt::format("the text in row {} is not Unicode", row + 1));
            }
            std::array<utf8proc_uint8_t, 4> encoded{};
            label.append(encoded.data(), encoded.data() + utf8proc_encode_char(code, encoded.data()));
        }
        // A row of nothing but empty cells would be passed over.
        return trimmed(label).empty() ? "NA" : label;
    }

    Bytes bytes_;  ///< From the first item on.
    std::string file_;
    std::size_t rows_ = 0;
    std::size_t cols_ = 0;
    bool column_major_ = false;
    bool big_endian_ = false;
    char kind_ = 'f';
    std::size_t item_bytes_ = 0;
};

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(magic); }

std::optional<Table> npy_numbers(const Bytes& bytes, const std::string& file, const FileFormat& format,
                                 std::size_t memory) {
    const NpyArray array(bytes, file, format.transpose);
    return array.holds_text() ? std::nullopt
                              : std::optional(Table(array.to_frame(memory), array.with_stored_marks(format)));
}

Grid parse_npy(const Bytes& bytes, const std::string& file, const FileFormat& format) {
    return NpyArray(bytes, file, format.transpose).to_grid(format);
}

}  // namespace foldspan::io
