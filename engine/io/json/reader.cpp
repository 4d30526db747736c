#include <foldspan/json.hpp>

#include "base/text.hpp"
#include "io/json/fields.hpp"
#include "io/json/shapes.hpp"
#include "io/json/tree.hpp"

#include <foldspan/error.hpp>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <sstream>

namespace foldspan::io {
namespace {

using json::Node;
using Kind = Node::Kind;

/// Takes the content out of one node. Keys that it is not asked for are ignored, since later versions may add some.
class Reader {
public:
    Reader(Node& node, std::string place) : node_(&node), place_(std::move(place)) {}

    [[nodiscard]] Node* find(std::string_view key) const {
        expect(node_->kind == Kind::object, "an object");
        const auto found = std::ranges::find(node_->children, key, &Node::key);
        return found == node_->children.end() ? nullptr : &*found;
    }

    void field(std::string_view key, auto& value) const { member(key).read(value); }

    void extra(std::string_view key, auto& value) const {
        if (has_value(key)) {
            field(key, value);
        }
    }

    void nullable(std::string_view key, std::size_t& count) const { extra(key, count); }

    void keyed(std::string_view key, auto& list) const {
        const Reader members = member(key);
        members.expect(members.node_->kind == Kind::object, "an object");
        for (Node& child : members.node_->children) {
            auto& element = list.emplace_back();
            element.name = child.key;
            Reader(child, members.place_of(child.key)).read(element);
        }
    }

    void object(std::string_view key, const auto& describe) const {
        const Reader members = member(key);
        describe(members);
    }

private:
    void expect(bool holds, const std::string& what) const {
        if (!holds) {
            throw Error("damaged result: " + place_ + " should be " + what);
        }
    }

    [[nodiscard]] std::string place_of(std::string_view key) const {
        return (place_.empty() ? "" : place_ + ".") + printable(key.substr(0, 80));
    }

    [[nodiscard]] bool has_value(std::string_view key) const {
        const Node* found = find(key);
        return found != nullptr && found->kind != Kind::null;
    }

    [[nodiscard]] Reader member(std::string_view key) const {
        Node* found = find(key);
        if (found == nullptr) {
            throw Error("damaged result: " + place_of(key) + " is missing");
        }
        return {*found, place_of(key)};
    }

    void read(bool& value) const {
        expect(node_->kind == Kind::boolean, "true or false");
        value = node_->boolean;
    }

    void read(std::unsigned_integral auto& value) const {
        expect(node_->count.has_value(), "a whole number from 0");
        value = *node_->count;
    }

    void read(double& value) const {
        expect(node_->kind == Kind::number || node_->kind == Kind::null, "a number or null");
        value = node_->kind == Kind::number ? node_->number : undefined;
    }

    void read(std::string& value) const {
        expect(node_->kind == Kind::text, "a text");
        value = std::move(node_->text);
    }

    void read(std::vector<double>& list) const {
        expect(node_->kind == Kind::array && node_->children.empty(), "a list of numbers");
        list = std::move(node_->numbers);
    }

    template <std::unsigned_integral T>
    void read(std::vector<T>& list) const {
        std::vector<double> numbers;
        read(numbers);
        for (const double number : numbers) {
            expect(number >= 0 && number <= 0x1p53 && number == std::floor(number), "a list of whole numbers from 0");
            list.push_back(static_cast<T>(number));
        }
    }

    template <class T>
    void read(std::vector<T>& list) const {
        expect(node_->kind == Kind::array && node_->numbers.empty(), "a list without numbers or nulls");
        for (Node& child : node_->children) {
            const Reader element(child, place_ + "[" + std::to_string(list.size()) + "]");
            element.read(list.emplace_back());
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
            std::vector<std::string> names;
            for (const T candidate : json::values_of(T{})) {
                if (node_->text == names.emplace_back(json::name_of(candidate))) {
                    value = candidate;
                    return;
                }
            }
            expect(false, "one of " + listed(names));
        } else {
            json::describe(*this, value);
        }
    }

    Node* node_;
    std::string place_;
};

Result read_result(std::istream& in) {
    Node root = json::parse(in);
    const Reader reader(root, "");
    const Node* format = root.kind == Kind::object ? reader.find("format") : nullptr;
    if (format == nullptr || format->count.value_or(0) == 0) {
        throw Error("not a foldspan result: it has no \"format\" number. Give a result that foldspan wrote as JSON");
    }
    if (*format->count > json::format_version) {
        throw Error("written by a newer foldspan, in format " + std::to_string(*format->count) +
                    "; this one reads up to format " + std::to_string(json::format_version) + ". Upgrade to read it");
    }
    Result result;
    json::describe_result(reader, result, reader.find("across") == nullptr || reader.find("data") != nullptr);
    json::check_shapes(result);
    return result;
}

}  // namespace
}  // namespace foldspan::io

namespace foldspan {

Result from_json(std::string_view text) {
    std::istringstream in{std::string(text)};
    return io::read_result(in);
}

Result read_json(const std::filesystem::path& file) {
    const std::string name = printable(file.string());
    std::ifstream in(file, std::ios::binary);
    if (!in) {
        throw Error("cannot read " + name + ": " + std::generic_category().message(errno));
    }
    try {
        return io::read_result(in);
    } catch (const Error& error) {
        throw Error(name + ": " + error.what());
    } catch (const std::ios_base::failure& error) {
        throw Error("cannot read " + name + ": " + error.code().message());
    }
}

}  // namespace foldspan
