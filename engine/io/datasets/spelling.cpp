#include "base/text.hpp"
#include "io/datasets/outcomes.hpp"
#include "io/formats/names.hpp"

#include <cctype>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace foldspan::io {
namespace {

std::string key_of(const std::string& label) {
    // Long serial numbers would seem alike once rounded.
    constexpr std::size_t exact_digits = 15;
    return label.size() > exact_digits && to_number(label) ? label : name_key(label);
}

/// As in Aa, A/a and AaBb, or in 1.10 and 007.
bool may_mean_its_spelling(const std::string& label) {
    const auto count = [&](int (*test)(int)) {
        return std::ranges::count_if(label, [&](unsigned char byte) { return test(byte) != 0; });
    };
    const auto rises = [](unsigned char a, unsigned char b) { return std::islower(a) != 0 && std::isupper(b) != 0; };
    return to_number(label) ||
           (is_ascii(label) && count(std::isalpha) <= 2 && (count(std::isdigit) == 0 || label.size() <= 2)) ||
           std::ranges::adjacent_find(label, rises) != label.end();
}

}  // namespace

void unify_spelling(Factor& factor, const std::string& column_name, Remarks& remarks) {
    const std::string respaced =
        fmt::format("In {}, labels such as {} differ only in the spaces around them, and were read as one.",
                    in_quotes(column_name), in_quotes(factor.respaced));
    if (!factor.respaced.empty() && !contains(remarks.notices, respaced)) {
        remarks.notices.push_back(respaced);
    }
    std::unordered_map<std::string, Index> code_of;
    std::vector<std::string> levels;
    std::vector<Index> merged;
    std::string example;
    for (const std::string& level : factor.levels) {
        const auto [known, is_new] = code_of.try_emplace(key_of(level), levels.size());
        if (is_new) {
            levels.push_back(level);
        } else if (const std::string& first = levels[known->second];
                   may_mean_its_spelling(first) || may_mean_its_spelling(level)) {
            remarks.report(Check::lookalikes,
                           fmt::format("In {}, the labels {} and {} differ only in case, spaces or digits, which may "
                                       "or may not matter. If they mean the same, spell them alike.",
                                       in_quotes(column_name), in_quotes(first), in_quotes(level)));
            return;
        } else if (example.empty()) {
            example = in_quotes(first) + " and " + in_quotes(level);
        }
        merged.push_back(known->second);
    }
    if (example.empty() || !remarks.report(Check::spelling, fmt::format("In {}, labels such as {} were read as one.",
                                                                        in_quotes(column_name), example))) {
        return;
    }
    std::vector<std::size_t> rows(merged.size());
    for (Index& code : factor.codes) {
        if (code != Factor::gap) {
            ++rows[std::exchange(code, merged[code])];
        }
    }
    std::vector<std::size_t> most(levels.size());
    for (std::size_t level = 0; level < merged.size(); ++level) {
        if (const Index code = merged[level];
            std::tie(rows[level], factor.levels[level]) > std::tie(most[code], levels[code])) {
            most[code] = rows[level];
            levels[code] = factor.levels[level];
        }
    }
    factor.levels = std::move(levels);
}

void spell_as_known(std::vector<std::string>& labels, const std::vector<std::string>& known, Remarks& remarks) {
    const std::unordered_set<std::string_view> exact(known.begin(), known.end());
    std::unordered_multimap<std::string, const std::string*> by_key;
    for (const std::string& label : known) {
        by_key.emplace(key_of(label), &label);
    }
    bool is_first = true;
    for (std::string& label : labels) {
        if (exact.contains(label) || may_mean_its_spelling(label) || by_key.count(key_of(label)) != 1 ||
            !remarks.acts_on(Check::spelling)) {
            continue;
        }
        const std::string& usual = *by_key.find(key_of(label))->second;
        if (std::exchange(is_first, false)) {
            remarks.report(Check::spelling, fmt::format("{} was read as {}, as the training data spells it.",
                                                        in_quotes(label), in_quotes(usual)));
        }
        label = usual;
    }
}

}  // namespace foldspan::io
