#pragma once

#include "base/text.hpp"
#include "io/json/fields.hpp"

#include <cmath>
#include <iosfwd>
#include <map>

namespace foldspan::io::json {

/// A parsed value. Unlike nlohmann's trees, it keeps members in order and an array's numbers in 8 bytes each.
struct Node {
    /// The checksums of model files hash these numbers.
    enum class Kind { null, boolean, number, text, array, object };

    Kind kind = Kind::null;
    std::string key{};  ///< Where it is a member of an object.
    bool boolean = false;
    double number = 0;
    std::optional<std::uint64_t> count{};  ///< The same number exactly, if it is a whole one from 0.
    std::string text{};
    std::vector<double> numbers{};  ///< An array's numbers, with NaN for null.
    std::vector<Node> children{};   ///< An object's members, or an array's other elements.
};

/// Throws Error, with the line and column, unless the stream holds one JSON value of modest depth.
Node parse(std::istream& in);
Node parse(std::string_view text);

[[noreturn]] inline void damaged(std::string_view what, std::string_view cause) {
    throw_error("damaged {0} file: {1}. Copy the file anew, or save the {0} again", what, cause);
}

/// Takes the content out of one node. Keys that it is not asked for are ignored, since later versions may add some.
class Reader {
public:
    /// Errors call the document `what`: "result" or "model".
    Reader(Node& node, std::string_view what, std::string place = {})
        : node_(&node), what_(what), place_(std::move(place)) {}

    [[nodiscard]] Node* find(std::string_view key) const {
        expect(node_->kind == Node::Kind::object, "an object");
        const auto found = std::ranges::find(node_->children, key, &Node::key);
        return found == node_->children.end() ? nullptr : &*found;
    }

    /// Throws Error unless the document has a format from 1 to `newest` under this key.
    void check_format(std::string_view key, std::uint64_t newest) const {
        const Node* found = node_->kind == Node::Kind::object ? find(key) : nullptr;
        const std::uint64_t format = found != nullptr ? found->count.value_or(0) : 0;
        refuse_if(format == 0, "not a foldspan {0}: it has no \"{1}\" number. Give a {0} that foldspan saved as JSON",
                  what_, key);
        refuse_if(format > newest,
                  "saved by a newer foldspan, in {} format {}; this one reads up to format {}. Upgrade to use it",
                  what_, format, newest);
    }

    void field(std::string_view key, auto& value, auto&... more) const {
        member(key).read(value);
        field(more...);
    }

    void extra(std::string_view key, auto& value, auto&... more) const {
        if (has_value(key)) {
            field(key, value);
        }
        extra(more...);
    }

    void nonzero(std::string_view key, double& number) const { extra(key, number); }
    void nullable(std::string_view key, std::size_t& count) const { extra(key, count); }

    void keyed(std::string_view key, auto& list) const {
        const Reader members = member(key);
        members.expect(members.node_->kind == Node::Kind::object, "an object");
        for (Node& child : members.node_->children) {
            auto& element = list.emplace_back();
            element.name = child.key;
            Reader(child, what_, members.place_of(child.key)).read(element);
        }
    }

    void object(std::string_view key, const auto& describe) const {
        const Reader members = member(key);
        describe(members);
    }

    void object_if(std::string_view key, bool /*is_there*/, const auto& describe) const {
        if (has_value(key)) {
            object(key, describe);
        }
    }

private:
    // Where the keys of a call run out.
    static void field() {}
    static void extra() {}

    void expect(bool holds, const std::string& what) const {
        if (!holds) {
            damaged(what_, place_ + " should be " + what);
        }
    }

    [[nodiscard]] std::string place_of(std::string_view key) const {
        return (place_.empty() ? "" : place_ + ".") + printable(key.substr(0, 80));
    }

    [[nodiscard]] bool has_value(std::string_view key) const {
        const Node* found = find(key);
        return found != nullptr && found->kind != Node::Kind::null;
    }

    [[nodiscard]] Reader member(std::string_view key) const {
        Node* found = find(key);
        if (found == nullptr) {
            damaged(what_, place_of(key) + " is missing");
        }
        return {*found, what_, place_of(key)};
    }

    void read(bool& value) const {
        expect(node_->kind == Node::Kind::boolean, "true or false");
        value = node_->boolean;
    }

    template <std::unsigned_integral T>
    void read(T& value) const {
        const std::uint64_t count = node_->count.value_or(0);
        expect(node_->count && count <= std::numeric_limits<T>::max(), "a whole number from 0");
        value = static_cast<T>(count);
    }

    void read(double& value) const {
        expect(node_->kind == Node::Kind::number || node_->kind == Node::Kind::null, "a number or null");
        value = node_->kind == Node::Kind::number ? node_->number : undefined;
    }

    void read(std::string& value) const {
        expect(node_->kind == Node::Kind::text, "a text");
        value = std::move(node_->text);
    }

    void read(std::vector<double>& list) const {
        expect(node_->kind == Node::Kind::array && node_->children.empty(), "a list of numbers");
        list = std::move(node_->numbers);
    }

    template <std::unsigned_integral T>
    void read(std::vector<T>& list) const {
        std::vector<double> numbers;
        read(numbers);
        const double most = std::min(0x1p53, static_cast<double>(std::numeric_limits<T>::max()));
        for (const double number : numbers) {
            expect(number >= 0 && number <= most && number == std::floor(number), "a list of whole numbers from 0");
            list.push_back(static_cast<T>(number));
        }
    }

    template <class T>
    void read(std::vector<T>& list) const {
        expect(node_->kind == Node::Kind::array && node_->numbers.empty(), "a list without numbers or nulls");
        for (Node& child : node_->children) {
            const Reader element(child, what_, place_ + "[" + std::to_string(list.size()) + "]");
            element.read(list.emplace_back());
        }
    }

    template <class T>
    void read(std::map<std::string, T>& members) const {
        expect(node_->kind == Node::Kind::object, "an object");
        for (Node& child : node_->children) {
            Reader(child, what_, place_of(child.key)).read(members[child.key]);
        }
    }

    template <class T>
    void read(std::optional<T>& value) const {
        read(value.emplace());
    }

    template <class T>
        requires std::is_enum_v<T> || std::is_class_v<T>
    void read(T& value) const {
        if constexpr (std::is_enum_v<T>) {
            const Names names = names_of(T{});
            const auto found = std::ranges::find(names, node_->text);
            expect(found != names.end(), "one of " + listed(names));
            value = static_cast<T>(found - names.begin());
        } else {
            describe(*this, value);
        }
    }

    Node* node_;
    std::string_view what_;
    std::string place_;
};

}  // namespace foldspan::io::json
