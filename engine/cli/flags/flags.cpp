#include "cli/flags/flags.hpp"

#include "base/text.hpp"

#include <foldspan/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace foldspan::cli {
namespace {

std::size_t whole_number(const std::string& name, const std::string& text) {
    const auto number = to_count(text);
    if (!number) {
        throw Error(name + " takes a whole number from 0 to 2^64 - 1, such as 10, not " + in_quotes(text) + ".");
    }
    return *number;
}

double real_number(const std::string& name, const std::string& text) {
    const auto number = to_number(text);
    if (!number) {
        throw Error(name + " takes a number, such as 0.9, not " + in_quotes(text) + ".");
    }
    return *number;
}

/// A flag is named as its option's field is, but for these.
constexpr auto other_flags =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"Holdout::test_share", "holdout"},
                                                                  {"Options::on_predictions", "predictions"},
                                                                  {"read_matching::labels", "test-labels"}});

std::string spell_flag(std::string_view option, std::optional<std::string_view> value) {
    const auto last_word = [](std::string_view name) { return name.substr(name.rfind(':') + 1); };
    const auto* other = std::ranges::find(other_flags, option, [](const auto& entry) { return entry.first; });
    std::string flag = std::string("--").append(other != other_flags.end() ? other->second : last_word(option));
    std::ranges::replace(flag, '_', '-');
    if (value == "true" || value == "false") {
        value = value == "true" ? "yes" : "no";
    }
    return value ? flag.append(" ").append(last_word(*value)) : flag;
}

}  // namespace

std::string with_flags(std::string_view message) { return spell_options(message, spell_flag); }

std::optional<std::size_t> to_count(std::string_view text) {
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

void Flags::toggle(const std::string& name, bool& target, const std::string& help) {
    custom(name, "", [&target](const std::string& /*text*/) { target = true; }, help);
}

void Flags::text(const std::string& name, const std::string& value, std::string& target, const std::string& help) {
    flags_.push_back({name, value, help, heading_, false, [&target](const std::string& text) { target = text; }});
}

void Flags::texts(const std::string& name, const std::string& value, std::vector<std::string>& target,
                  const std::string& help) {
    custom(name, value, [&target](const std::string& text) { target.push_back(text); }, help);
}

void Flags::list(const std::string& name, const std::string& value, std::vector<std::string>& target,
                 const std::string& help) {
    const auto take = [&target](const std::string& text) {
        for (std::size_t start = 0; start < text.size();) {
            const std::size_t end = std::min(text.find(',', start), text.size());
            target.push_back(text.substr(start, end - start));
            start = end + 1;
        }
    };
    custom(name, value, take, help);
}

void Flags::count(const std::string& name, const std::string& value, std::size_t& target, const std::string& help) {
    const auto take = [name, &target](const std::string& text) { target = whole_number(name, text); };
    flags_.push_back({name, value, help, heading_, false, take});
}

void Flags::count(const std::string& name, const std::string& value, std::optional<std::size_t>& target,
                  const std::string& help) {
    const auto take = [name, &target](const std::string& text) { target = whole_number(name, text); };
    flags_.push_back({name, value, help, heading_, false, take});
}

void Flags::number(const std::string& name, const std::string& value, double& target, const std::string& help) {
    const auto take = [name, &target](const std::string& text) { target = real_number(name, text); };
    flags_.push_back({name, value, help, heading_, false, take});
}

void Flags::number(const std::string& name, const std::string& value, std::optional<double>& target,
                   const std::string& help) {
    const auto take = [name, &target](const std::string& text) { target = real_number(name, text); };
    flags_.push_back({name, value, help, heading_, false, take});
}

void Flags::custom(const std::string& name, const std::string& value, std::function<void(const std::string&)> take,
                   const std::string& help) {
    flags_.push_back({name, value, help, heading_, true, std::move(take)});
}

}  // namespace foldspan::cli
