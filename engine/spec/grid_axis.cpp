#include "spec/grid_axis.hpp"

#include "base/text.hpp"

#include <cmath>

namespace foldspan::spec {
namespace {

using models::Declaration;
using Kind = Parameter::Kind;

/// Far inside what a double and a size_t hold exactly.
constexpr double largest_whole = 2e9;

bool is_worded(const Declaration& parameter) { return parameter.kind == Kind::flag || parameter.kind == Kind::word; }

std::vector<std::string> words_of(const Declaration& parameter) {
    return parameter.kind == Kind::flag ? std::vector<std::string>{"false", "true"} : parameter.words;
}

bool is_whole(double value) { return value == std::floor(value) && std::abs(value) <= largest_whole; }

double read_value(const Declaration& parameter, const std::string& text) {
    if (is_worded(parameter)) {
        const std::vector<std::string> words = words_of(parameter);
        const auto found = std::ranges::find(words, parameter.kind == Kind::flag ? lower_case(text) : text);
        if (found == words.end()) {
            throw_unknown("value of " + parameter.name, text, words);
        }
        return static_cast<double>(found - words.begin());
    }
    const std::optional<double> number = to_number(text);
    if (!number || !parameter.allows(*number) || *number > parameter.highest()) {
        parameter.refuse(text);
    }
    return *number + 0.0;  // Turns -0 into 0.
}

void check_count(const Declaration& parameter, std::size_t count) {
    refuse_if(count > most_candidates, "{} has more than {} values to try. Give a list of fewer, such as [1,2,5,10]",
              parameter.name, most_candidates);
}

std::vector<double> whole_range(const Declaration& parameter, const ValueText& text) {
    const double low = read_value(parameter, text.first);
    const double high = read_value(parameter, *text.last);
    refuse_if(is_worded(parameter) || !is_whole(low) || !is_whole(high),
              "a range runs over whole numbers. Give {0} a list instead, as in {0}=[{1},{2}]", parameter.name,
              printable(text.first), printable(*text.last));
    refuse_if(low > high, "the range of {} runs backwards. Write {}..{}", parameter.name, high, low);
    const double stride = parameter.kind == Kind::odd_count ? 2 : 1;
    const auto count = static_cast<std::size_t>((high - low) / stride) + 1;
    check_count(parameter, count);
    return mapped(count, [&](std::size_t i) { return low + stride * static_cast<double>(i); });
}

std::vector<double> geometric_range(const Declaration& parameter, const ValueText& text) {
    const double from = read_value(parameter, text.first);
    const double to = read_value(parameter, *text.last);
    const double size = to_number(*text.count).value_or(0);
    refuse_if(is_worded(parameter) || from <= 0 || to <= 0 || size < 2 || !is_whole(size),
              "geom takes two numbers above 0 and a count of 2 or more, as in {}=geom(1,1000,4)", parameter.name);
    check_count(parameter, static_cast<std::size_t>(size));
    return mapped(static_cast<std::size_t>(size), [&](std::size_t i) -> double {
        const double share = static_cast<double>(i) / (size - 1);
        // Rounded, so that a value can be typed back, and is the same with any maths library.
        double value =
            to_number(fmt::format("{:.10g}", std::pow(from, 1 - share) * std::pow(to, share))).value_or(from);
        if (parameter.kind != Kind::number) {
            value = parameter.kind == Kind::count ? std::round(value) : 2 * std::floor(value / 2) + 1;
        }
        return std::clamp(value, std::min(from, to), std::max(from, to));
    });
}

}  // namespace

double complexity(const Declaration& parameter, double value) {
    if (parameter.simpler == Parameter::Simpler::lower_except_zero && value == 0) {
        return HUGE_VAL;
    }
    return parameter.simpler == Parameter::Simpler::higher ? -value : value;
}

Axis::Axis(const Declaration& parameter, const std::vector<ValueText>& typed) : parameter_(&parameter) {
    for (const ValueText& value : typed) {
        if (value.last) {
            append(values_, value.count ? geometric_range(parameter, value) : whole_range(parameter, value));
        } else {
            values_.push_back(parameter.takes_auto && value.first == "auto" ? HUGE_VAL
                                                                            : read_value(parameter, value.first));
        }
        check_count(parameter, values_.size());
    }
    std::ranges::sort(values_, {}, [&](double value) { return complexity(parameter, value); });
    values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
    last_ = size() - 1;
}

void Axis::go_on() {
    const double start = complexity(*parameter_, values_.front());
    for (const double value : Axis(*parameter_, read_values(parameter_->further)).values_) {
        const bool is_simpler = complexity(*parameter_, value) < start;
        values_.insert(is_simpler ? values_.begin() + static_cast<std::ptrdiff_t>(first_++) : values_.end(), value);
        last_ += is_simpler ? 1 : 0;
    }
}

std::optional<std::size_t> Axis::end_before(std::size_t index) const {
    return index < first_ || index > last_ ? std::optional(std::clamp(index, first_, last_)) : std::nullopt;
}

std::string Axis::text(std::size_t index) const {
    const double value = values_[index];
    if (std::isinf(value)) {
        return "auto";
    }
    return is_worded(*parameter_) ? words_of(*parameter_)[static_cast<std::size_t>(value)] : fmt::format("{}", value);
}

std::string Axis::text() const {
    if (size() == 1) {
        return text(0);
    }
    const auto breaks_run = [](double value, double next) { return next != value + 1; };
    if (parameter_->kind == Kind::count && std::ranges::adjacent_find(values_, breaks_run) == values_.end()) {
        return text(0) + ".." + text(size() - 1);
    }
    return fmt::format("[{}]", joined(mapped(size(), [&](std::size_t index) { return text(index); }), ","));
}

bool Axis::on_edge(std::size_t index) const {
    if (is_worded(*parameter_) || (index > 0 && index + 1 < size() && index != first_ && index != last_)) {
        return false;
    }
    const double value = values_[index];
    if (parameter_->simpler == Parameter::Simpler::lower_except_zero && value <= 1) {
        return false;
    }
    const bool is_lowest = (index <= first_) != (parameter_->simpler == Parameter::Simpler::higher);
    return is_lowest ? value > parameter_->lowest() : value < parameter_->highest();
}

}  // namespace foldspan::spec
