#pragma once

#include <foldspan/error.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// A type is stored by one function, `fields(archive, value)`, which serves both writing and reading. It
// stands in the namespace foldspan, where the archives find it.
namespace foldspan::inline base {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
              "stored numbers are little-endian, and stored sizes have 64 bits");

/// Bytes that are not what their reader expects.
class Malformed : public Error {
public:
    Malformed() : Error("a stored record is malformed") {}
};

/// Appends values to a string: numbers as they lie in memory, texts and lists after a 32-bit count.
class Encoder {
public:
    explicit Encoder(std::string& bytes) : bytes_(&bytes) {}

    template <class... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

private:
    void put_count(std::size_t count) {
        if (count > UINT32_MAX) {
            throw Error("a list of more than 4 billion items cannot be stored");
        }
        put(static_cast<std::uint32_t>(count));
    }
    void put(const std::string& text) {
        put_count(text.size());
        bytes_->append(text);
    }
    template <class Item>
    void put(const std::vector<Item>& items) {
        put_count(items.size());
        if constexpr (std::is_arithmetic_v<Item>) {
            bytes_->append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item));
        } else {
            for (const Item& item : items) {
                put(item);
            }
        }
    }
    template <class Value>
    void put(const Value& value) {
        if constexpr (std::is_arithmetic_v<Value>) {
            bytes_->append(reinterpret_cast<const char*>(&value), sizeof value);
        } else if constexpr (std::is_enum_v<Value>) {
            put(static_cast<std::uint8_t>(value));
        } else {
            fields(*this, const_cast<Value&>(value));
        }
    }

    std::string* bytes_;
};

/// Reads what an Encoder wrote, or throws Malformed. It never allocates ahead of the bytes that it has.
class Decoder {
public:
    explicit Decoder(std::string_view bytes) : rest_(bytes) {}

    /// What has not been read.
    [[nodiscard]] std::string_view rest() const { return rest_; }

    template <class... Values>
    void operator()(Values&... values) {
        (get(values), ...);
    }

    /// The next bytes, as they are.
    std::string_view take(std::size_t count) {
        if (count > rest_.size()) {
            throw Malformed();
        }
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

private:
    std::size_t get_count() {
        std::uint32_t count = 0;
        get(count);
        return count;
    }
    void get(bool& flag) { flag = take(1)[0] != 0; }
    void get(std::string& text) { text = take(get_count()); }
    template <class Item>
    void get(std::vector<Item>& items) {
        const std::size_t count = get_count();
        items.clear();
        if constexpr (std::is_arithmetic_v<Item>) {
            const std::string_view bytes = take(count * sizeof(Item));
            items.resize(count);
            bytes.copy(reinterpret_cast<char*>(items.data()), bytes.size());
        } else {
            while (items.size() < count) {
                get(items.emplace_back());
            }
        }
    }
    template <class Value>
    void get(Value& value) {
        if constexpr (std::is_arithmetic_v<Value>) {
            std::memcpy(&value, take(sizeof value).data(), sizeof value);
        } else if constexpr (std::is_enum_v<Value>) {
            value = static_cast<Value>(static_cast<std::uint8_t>(take(1)[0]));
        } else {
            fields(*this, value);
        }
    }

    std::string_view rest_;
};

/// Appends sections, each a tag, a length and some values. One whose values are all zero or empty is left out.
class SectionWriter {
public:
    explicit SectionWriter(std::string& bytes) : bytes_(&bytes) {}

    void operator()(std::uint8_t tag, const auto&... values) {
        const std::size_t start = bytes_->size();
        Encoder encode(*bytes_);
        encode(tag, std::size_t{0});
        const std::size_t body = bytes_->size();
        encode(values...);
        const std::size_t length = bytes_->size() - body;
        std::memcpy(&(*bytes_)[body - sizeof length], &length, sizeof length);
        if (bytes_->find_first_not_of('\0', body) == std::string::npos) {
            bytes_->resize(start);
        }
    }

private:
    std::string* bytes_;
};

/// Reads sections by their tags, and so passes over those that it does not know. An absent one reads as zeros.
class SectionReader {
public:
    explicit SectionReader(std::string_view bytes) : bytes_(bytes) {}

    void operator()(std::uint8_t tag, auto&... values) const { find(tag)(values...); }

private:
    [[nodiscard]] Decoder find(std::uint8_t wanted) const {
        for (Decoder decode(bytes_); !decode.rest().empty();) {
            std::uint8_t tag = 0;
            std::size_t length = 0;
            decode(tag, length);
            if (const std::string_view body = decode.take(length); tag == wanted) {
                return Decoder(body);
            }
        }
        // Texts and lists are then empty, so this is far more than a section's values take.
        static constexpr std::array<char, 4096> zeros{};
        return Decoder({zeros.data(), zeros.size()});
    }

    std::string_view bytes_;
};

template <class... Values>
std::string encoded(const Values&... values) {
    std::string bytes;
    Encoder encoder(bytes);
    encoder(values...);
    return bytes;
}

}  // namespace foldspan::inline base
