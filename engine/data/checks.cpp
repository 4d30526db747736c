#include "data/checks.hpp"

#include "base/text.hpp"

namespace foldspan::data {
namespace {

using enum Action;

constexpr std::array<CheckInfo, check_count> checks{{
    {"ids", "an id that repeats", mend},
    {"copies", "equal rows that chance does not explain", mend},
    {"levels", "a column that may be a group", stop},
    {"twins", "rows that seem to be replicates", stop},
    {"overlap", "samples on both sides of a split", stop},
    {"dates", "forward splits beside one column of dates", mend},
    {"times", "forward splits beside dates that do not settle the order", stop},
    {"drift", "a target that drifts along the dates", stop},

    {"counters", "a column that numbers the rows", mend},
    {"extras", "other columns beside a spectrum", mend},
    {"restates", "a copy or recoding of the target", stop},
    {"axis", "a name with a number beside an axis", mend},
    {"columns", "a second file whose columns match in doubt", stop},
    {"blanks", "a category with empty cells", mend},
    {"codes", "a number that may stand for a missing value", stop},
    {"tiny", "a column too small to compute with", stop},

    {"suffixes", "ids that differ by a suffix or in case", mend},
    {"pairing", "two files whose rows have different names", stop},
    {"totals", "a row of sums or means", mend},
    {"summary", "a row that may sum up the others", stop},
    {"empty", "a row without any feature", mend},
    {"spelling", "labels that differ only in case or spaces", mend},
    {"lookalikes", "labels whose case or digits may matter", stop},
    {"na", "a class that may be called NA", stop},
    {"task", "whole numbers that may be classes or amounts", stop},

    {"swapped", "predictions that contradict their scores", stop},
    {"folds", "scores of folds in place of data sets", stop},
    {"scale", "a column of scores on another scale", stop},
    {"direction", "scores that may be losses", stop},
    {"reruns", "results that cannot be set against each other", stop},

    {"gaps", "missing values in a spectrum", mend, true},
    {"units", "a bare model on columns in mixed units", mend, true},
    {"aim", "a logistic model that is tuned without a metric", mend, true},
    {"grids", "a best value at the end of a built-in grid", mend, true},
    {"changed", "a model that no longer gives its stored scores", stop, true},
}};

}  // namespace

std::span<const CheckInfo> all_checks() { return checks; }

CheckSet checks_named(const std::vector<std::string>& names) {
    CheckSet named;
    for (const std::string& name : to_list(joined(names, ","))) {
        const auto* found = std::ranges::find(checks, name, &CheckInfo::name);
        if (name == "all") {
            named |= CheckSet().set().reset(static_cast<std::size_t>(Check::changed));
        } else if (found != checks.end()) {
            named.set(static_cast<std::size_t>(found - checks.begin()));
        } else {
            throw_unknown("check", name, mapped(checks, [](const CheckInfo& info) { return std::string(info.name); }));
        }
    }
    return named;
}

Remarks::Remarks(const std::vector<std::string>& accepted) : findings{true, checks_named(accepted)} {}

Remarks::Remarks(const Source& source)
    : notices(source.notices), warnings(source.warnings), findings(source.findings ? *source.findings : Findings()) {}

bool Remarks::acts_on(Check check) const {
    const auto place = static_cast<std::size_t>(check);
    return (findings.is_checked || checks.at(place).is_of_models) && !findings.accepted[place];
}

bool Remarks::report(Check check, const std::string& finding, bool can_mend) {
    const CheckInfo& info = checks.at(static_cast<std::size_t>(check));
    const std::string way = fmt::format("FileFormat::accept = {}", info.name);
    if (acts_on(check) && info.action == mend && can_mend) {
        findings.mended.set(static_cast<std::size_t>(check));
        add_once(notices, findings.is_checked ? fmt::format("{} ({} undoes this.)", finding, way) : finding);
    } else if (acts_on(check)) {
        add_once(stops_, findings.is_checked ? fmt::format("{} To go on as it is, give {}", finding, way) : finding);
    } else if (!findings.is_checked) {
        add_once(warnings, finding);
    } else if (info.action == stop) {
        add_once(notices, fmt::format("Went on past the check '{}', which found {}.", info.name, info.finding));
    }
    return acts_on(check);
}

void Remarks::stop_if_unclear(const std::function<std::string()>& sequel) const {
    if (!stops_.empty()) {
        throw Refusal(joined(stops_, "\n") + (sequel ? sequel() : ""));
    }
}

Source Remarks::applied_to(Source source) const {
    stop_if_unclear();
    source.notices = notices;
    source.warnings = warnings;
    source.findings = std::make_shared<Findings>(findings);
    return source;
}

Dataset accepting(const Dataset& data, const std::vector<std::string>& names) {
    Remarks remarks(data.source());
    const CheckSet named = checks_named(names);
    for (std::size_t place = 0; place < check_count; ++place) {
        refuse_if(named[place] && remarks.findings.mended[place],
                  "the check '{}' changed the data when that was read. Read it again, with FileFormat::accept = {}",
                  checks.at(place).name, checks.at(place).name);
    }
    remarks.findings.accepted |= named;
    return data.with_source(remarks.applied_to(data.source()));
}

Source settled(Source source) {
    Findings findings = Remarks(source).findings;
    for (std::size_t check = 0; check < check_count; ++check) {
        findings.accepted[check] = findings.accepted[check] || !all_checks()[check].is_of_models;
    }
    findings.dates.clear();
    source.findings = std::make_shared<Findings>(std::move(findings));
    return source;
}

}  // namespace foldspan::data
