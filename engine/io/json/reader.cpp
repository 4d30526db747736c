#include "io/json/reader.hpp"

#include <nlohmann/json.hpp>

#include <istream>

namespace foldspan::io::json {
namespace {

/// Receives the events of nlohmann's parser.
class Builder {
public:
    static Node parse(auto& input) {
        Builder builder;
        nlohmann::json::sax_parse(input, &builder);
        return std::move(builder.holder_.children.at(0));
    }

    bool null() { return in_array() ? add_number(undefined, {}) : add({}); }
    bool boolean(bool value) { return add({.kind = Node::Kind::boolean, .boolean = value}); }
    bool number_integer(std::int64_t value) { return add_number(static_cast<double>(value), {}); }
    bool number_unsigned(std::uint64_t value) { return add_number(static_cast<double>(value), value); }
    bool number_float(double value, const std::string& /*text*/) { return add_number(value, {}); }
    bool string(std::string& value) { return add({.kind = Node::Kind::text, .text = std::move(value)}); }
    static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }

    bool key(std::string& name) {
        key_ = std::move(name);
        return true;
    }

    bool start_object(std::size_t /*size*/) { return start(Node::Kind::object); }
    bool start_array(std::size_t /*size*/) { return start(Node::Kind::array); }
    bool end_object() { return end_array(); }
    bool end_array() {
        open_.pop_back();
        return true;
    }

    [[noreturn]] static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                                         const std::exception& error) {
        // The library's message starts with an error code, and may end with a token of any length.
        std::string_view message = error.what();
        message.remove_prefix(message.find("] ") + 2);
        throw_error("not valid JSON, or cut short: {}. Give a JSON file that foldspan wrote.",
                    printable(message.substr(0, 160)));
    }

private:
    static constexpr std::size_t deepest = 100;

    [[nodiscard]] bool in_array() const { return open_.back()->kind == Node::Kind::array; }

    bool add(Node node) {
        node.key = std::exchange(key_, {});
        open_.back()->children.push_back(std::move(node));
        return true;
    }

    bool add_number(double value, std::optional<std::uint64_t> count) {
        if (!in_array()) {
            return add({.kind = Node::Kind::number, .number = value, .count = count});
        }
        open_.back()->numbers.push_back(value);
        return true;
    }

    bool start(Node::Kind kind) {
        refuse_if(open_.size() > deepest, "not a file of foldspan's: it is nested too deeply");
        add({.kind = kind});
        open_.push_back(&open_.back()->children.back());
        return true;
    }

    Node holder_;
    std::vector<Node*> open_{&holder_};  ///< The holder of the document, then the unfinished containers.
    std::string key_;
};

}  // namespace

Node parse(std::istream& in) { return Builder::parse(in); }
Node parse(std::string_view text) { return Builder::parse(text); }

}  // namespace foldspan::io::json
