#include "spec/syntax.hpp"

#include "base/text.hpp"

namespace foldspan::spec {
namespace {

constexpr std::size_t most_bytes = 4096;
constexpr std::size_t most_stages = 32;
constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view word_ends = " \t\r\n()[]|,=";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

std::string_view without_blanks(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

class Reader {
public:
    explicit Reader(std::string_view text) : rest_(without_blanks(text)) {}

    std::vector<StageText> stages() {
        std::vector<StageText> found;
        do {
            found.push_back(take("[") ? StageText{{}, {}, list_of(&Reader::stage, "]")} : stage());
        } while (take("|"));
        refuse_if(!found.back().options.empty(),
                  "a choice in brackets holds steps, and a model must follow it after '|'. To compare models, give "
                  "each a spec of its own");
        expect_end(found.back().settings.empty() ? "parameters in parentheses, as in plsda(components=8), or '|'"
                                                 : "'|' or nothing more");
        return found;
    }

    std::vector<ValueText> values() { return take("[") ? list_of(&Reader::value, "]") : std::vector{value()}; }

    void expect_end(std::string_view wanted) const {
        if (!rest_.empty()) {
            fail(wanted);
        }
    }

private:
    /// Items with commas between them, and the bracket that closes them.
    template <class Item>
    std::vector<Item> list_of(Item (Reader::*item)(), std::string_view bracket) {
        std::vector<Item> found;
        do {
            found.push_back((this->*item)());
        } while (take(","));
        expect(bracket, fmt::format("',' or '{}'", bracket));
        return found;
    }

    StageText stage() {
        StageText found{word("a step or a model"), {}};
        if (take("(") && !take(")")) {
            found.settings = list_of(&Reader::setting, ")");
        }
        return found;
    }

    SettingText setting() {
        std::string name = word("a parameter's name");
        refuse_if(
            !take("="),
            "{} needs a name and a value, as in components=8; several values go in brackets, as in components=[2,4,8]",
            in_quotes(name));
        return {std::move(name), values()};
    }

    ValueText value() {
        ValueText found{word("a value"), std::nullopt};
        if (found.first == "geom" && take("(")) {
            const auto part = [&](std::string_view end) {
                constexpr std::string_view wanted =
                    "the first value, the last and their number, as in geom(1e-3,1e3,7),";
                std::string text = word(wanted);
                expect(end, wanted);
                return text;
            };
            return {part(","), part(","), part(")")};
        }
        if (take("..")) {
            found.last = word("the end of the range");
        }
        return found;
    }

    std::string word(std::string_view wanted) {
        std::string found(rest_.substr(0, std::min(rest_.find_first_of(word_ends), rest_.find(".."))));
        if (found.empty()) {
            fail(wanted);
        }
        take(found);
        return found;
    }

    bool take(std::string_view token) {
        if (!rest_.starts_with(token)) {
            return false;
        }
        rest_ = without_blanks(rest_.substr(token.size()));
        return true;
    }

    void expect(std::string_view token, std::string_view wanted) {
        if (!take(token)) {
            fail(wanted);
        }
    }

    [[noreturn]] void fail(std::string_view wanted) const {
        throw_error("expected {} {}", wanted, rest_.empty() ? "at the end" : "before " + in_quotes(rest_));
    }

    std::string_view rest_;
};

/// Where the '=' after a name stands: outside brackets, before any '|', and before something that a word begins.
std::size_t end_of_name(std::string_view spec) {
    int depth = 0;
    for (std::size_t at = 0; at < spec.size() && spec[at] != '|'; ++at) {
        depth += static_cast<int>(spec[at] == '(' || spec[at] == '[');
        depth -= static_cast<int>(spec[at] == ')' || spec[at] == ']');
        if (spec[at] == '=' && depth == 0) {
            std::string_view after = without_blanks(spec.substr(at + 1));
            after = without_blanks(after.substr(after.starts_with('[') ? 1 : 0));
            return after.empty() || is_letter(after.front()) ? at : std::string_view::npos;
        }
    }
    return std::string_view::npos;
}

}  // namespace

SpecText read_spec(std::string_view spec) {
    refuse_if(spec.size() > most_bytes, "a spec may have at most {} bytes, and this one has {}", most_bytes,
              spec.size());
    SpecText text{std::string(spec), {}};
    if (const std::size_t end = end_of_name(spec); end != std::string_view::npos) {
        text.name = without_blanks(spec.substr(0, end));
        refuse_if(text.name.empty(),
                  "the name before '=' is empty. Give one, as in smooth=snv | plsda, or leave out the '='");
        spec.remove_prefix(end + 1);
    }
    text.stages = Reader(spec).stages();
    refuse_if(text.stages.size() > most_stages, "a spec may have at most {} steps before its model", most_stages - 1);
    return text;
}

std::vector<ValueText> read_values(std::string_view text) {
    Reader reader(text);
    std::vector<ValueText> values = reader.values();
    reader.expect_end("nothing more");
    return values;
}

bool is_spec_name(std::string_view text) {
    return !text.empty() && is_letter(text.front()) &&
           std::ranges::all_of(text, [](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '-'; });
}

}  // namespace foldspan::spec
