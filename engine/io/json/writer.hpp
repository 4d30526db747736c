#pragma once

#include "base/text.hpp"
#include "io/json/fields.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <ostream>

namespace foldspan::io::json {

bool is_absent(const auto& value) {
    if constexpr (requires { value.empty(); }) {
        return value.empty();
    } else {
        return !value;
    }
}
inline bool is_absent(double value) { return !std::isfinite(value); }
inline bool is_absent(const TuningCurve& curve) { return curve.values.empty(); }
inline bool is_absent(const Explanation::Estimates& estimates) { return estimates.estimate.empty(); }
inline bool is_absent(const Explanation::Association& association) { return association.statistic.empty(); }
inline bool is_absent(const FeatureColumns& columns) {
    return columns.names.empty() && columns.positions.empty() && columns.levels.empty();
}

/// Writes one member a line, but an array of numbers on a single line.
class Writer {
public:
    explicit Writer(std::ostream& out) : out_(&out) {}

    /// One object, whose members `describe` gives.
    void document(const auto& describe) {
        enclose('{', '}', describe);
        buffer_ += '\n';
        flush();
    }

    void field(std::string_view key, const auto& value, const auto&... more) {
        start_member(key);
        write(value);
        field(more...);
    }

    void extra(std::string_view key, const auto& value, const auto&... more) {
        if (!is_absent(value)) {
            field(key, value);
        }
        extra(more...);
    }

    void nonzero(std::string_view key, double number) { extra(key, number != 0 ? number : undefined); }

    void nullable(std::string_view key, std::size_t count) { count == 0 ? field(key, undefined) : field(key, count); }

    void keyed(std::string_view key, const auto& list) {
        object(key, [&](Writer& members) {
            for (const auto& element : list) {
                members.field(element.name, element);
            }
        });
    }

    void object(std::string_view key, const auto& describe) {
        start_member(key);
        enclose('{', '}', describe);
    }

    void object_if(std::string_view key, bool is_there, const auto& describe) {
        if (is_there) {
            object(key, describe);
        }
    }

private:
    // Where the keys of a call run out.
    static void field() {}
    static void extra() {}

    static constexpr std::size_t buffer_size = std::size_t{1} << 16;

    void write(bool value) { buffer_ += value ? "true" : "false"; }
    void write(std::unsigned_integral auto value) { write_digits(value); }

    void write(double value) {
        if (std::isfinite(value)) {
            write_digits(value == 0 ? 0.0 : value);  // Parsers disagree on -0.
        } else {
            buffer_ += "null";
        }
    }

    void write(const std::string& text) { write_text(text); }

    template <class T>
    void write(const std::map<std::string, T>& members) {
        enclose('{', '}', [&](Writer& object) {
            for (const auto& [key, value] : members) {
                object.field(key, value);
            }
        });
    }

    template <class T>
    void write(const std::optional<T>& value) {
        write(*value);
    }

    template <class T>
    void write(const std::vector<T>& list) {
        if constexpr (std::is_arithmetic_v<T>) {
            buffer_ += '[';
            for (std::size_t i = 0; i < list.size(); ++i) {
                buffer_ += i == 0 ? "" : ", ";
                write(list[i]);
            }
            buffer_ += ']';
        } else {
            enclose('[', ']', [&](Writer& array) {
                for (const T& element : list) {
                    array.start_element();
                    array.write(element);
                }
            });
        }
    }

    template <class T>
        requires std::is_enum_v<T> || std::is_class_v<T>
    void write(const T& value) {
        if constexpr (std::is_enum_v<T>) {
            write_text(names_of(value).at(static_cast<std::size_t>(value)));
        } else {
            enclose('{', '}', [&](Writer& object) { describe(object, value); });
        }
    }

    void write_digits(auto number) {
        std::array<char, 32> digits{};
        const auto written = std::to_chars(digits.data(), digits.data() + digits.size(), number);
        buffer_.append(digits.data(), written.ptr);
        if (buffer_.size() >= buffer_size) {
            flush();
        }
    }

    void write_text(std::string_view text) {
        buffer_ += '"';
        while (!text.empty()) {
            const std::size_t length = first_character(text).bytes;
            const auto first = static_cast<unsigned char>(text.front());
            if (length == 0) {
                buffer_ += fmt::format("\\\\x{:02x}", first);
            } else if (first < 0x20 || first == 0x7f) {
                buffer_ += fmt::format("\\u{:04x}", first);
            } else {
                buffer_ += first == '"' || first == '\\' ? "\\" : "";
                buffer_ += text.substr(0, length);
            }
            text.remove_prefix(std::max<std::size_t>(length, 1));
        }
        buffer_ += '"';
    }

    /// An object or an array, whose members `fill` gives.
    void enclose(char opening, char closing, const auto& fill) {
        buffer_ += opening;
        ++depth_;
        fill(*this);
        --depth_;
        if (!buffer_.ends_with(opening)) {
            new_line();
        }
        buffer_ += closing;
    }

    void start_element() {
        buffer_ += buffer_.ends_with('{') || buffer_.ends_with('[') ? "" : ",";
        new_line();
    }

    void start_member(std::string_view key) {
        start_element();
        write_text(key);
        buffer_ += ": ";
    }

    void new_line() {
        buffer_ += '\n';
        buffer_.append(depth_, ' ');
    }

    void flush() {
        out_->write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
        buffer_.clear();
    }

    std::ostream* out_;
    std::string buffer_;  ///< Flushed only after a number, so an opening bracket is still in it.
    std::size_t depth_ = 0;
};

}  // namespace foldspan::io::json
