#pragma once

#include <foldspan/error.hpp>
#include <foldspan/plan.hpp>

#include <bitset>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace foldspan::data {

/// In the order of the table in checks.cpp.
enum class Check {
    ids,
    copies,
    levels,
    twins,
    overlap,
    dates,
    times,
    drift,
    counters,
    extras,
    restates,
    axis,
    columns,
    blanks,
    codes,
    tiny,
    suffixes,
    pairing,
    totals,
    summary,
    empty,
    spelling,
    lookalikes,
    na,
    task,
    swapped,
    folds,
    scale,
    direction,
    reruns,
    gaps,
    units,
    aim,
    grids,
    changed,
};
inline constexpr std::size_t check_count = static_cast<std::size_t>(Check::changed) + 1;
using CheckSet = std::bitset<check_count>;

enum class Action {
    mend,  ///< The meaning is clear: do the right thing, and say so.
    stop,  ///< It is not: refuse before any work.
};

struct CheckInfo {
    std::string_view name;
    std::string_view finding;
    Action action;
    bool is_of_models = false;  ///< It leaves the data as it is, and so applies to a caller's own matrix too.
};

std::span<const CheckInfo> all_checks();

/// Throws Error for an unknown name. "all" stands for every check but `changed`.
CheckSet checks_named(const std::vector<std::string>& names);

/// The checks that have nothing to find among independent rows.
inline std::vector<std::string> of_related_rows() { return {"ids", "copies", "twins"}; }

/// An error that only the user can settle. It stops a whole study, where another only loses one data set.
class Refusal : public Error {
public:
    using Error::Error;
};

/// A column of dates that was given no part.
struct DateColumn {
    std::string name;
    /// Of some rows, in seconds. Empty if one lacks its date, or if the day cannot be told from the month.
    std::function<std::vector<double>(std::span<const Index> rows)> times;
};

}  // namespace foldspan::data

namespace foldspan {

/// What the checks of a data set have settled so far, for those that need the plan or the models.
struct Findings {
    bool is_checked = false;  ///< False for a caller's own data, where a stop is only a warning.
    data::CheckSet accepted{};
    data::CheckSet mended{};
    std::vector<data::DateColumn> dates{};
    std::string id_column{};  ///< The name of Source::ids.
    MatrixData mapped{};      ///< The numbers of a file that is used in place, and a check of it; or neither.
    std::function<void()> require_unchanged{};
};

}  // namespace foldspan

namespace foldspan::data {

/// What the user is told about some data. Every check reports here.
class Remarks {
public:
    /// For data that is to be checked.
    explicit Remarks(const std::vector<std::string>& accepted);

    /// Goes on from what has been said of the data.
    explicit Remarks(const Source& source);

    /// Whether the check would mend or stop.
    [[nodiscard]] bool acts_on(Check check) const;

    /// Takes a finding, in whole sentences, and returns acts_on(). A stop names the ways on, and waits for
    /// stop_if_unclear(), so that one message has them all. A mend that cannot be made is a stop.
    bool report(Check check, const std::string& finding, bool can_mend = true);

    [[nodiscard]] bool has_stops() const { return !stops_.empty(); }
    /// Throws Refusal if a check has called for a stop. `sequel` then ends the message.
    void stop_if_unclear(const std::function<std::string()>& sequel = {}) const;

    /// The source with these remarks in place of its own, after stop_if_unclear().
    [[nodiscard]] Source applied_to(Source source) const;

    std::vector<std::string> notices;
    std::vector<std::string> warnings;
    Findings findings;

private:
    std::vector<std::string> stops_;
};

/// The data, with further checks accepted. Throws Error for one that has changed it already.
Dataset accepting(const Dataset& data, const std::vector<std::string>& names);

/// The source of data that has passed its checks, for a part or a copy of it that is not to be checked again.
Source settled(Source source);

/// The data as a plan takes it: with its copies in one group, and for forward splits in the order of its dates.
Dataset mended_for(const Dataset& data, bool runs_forward);

/// As mended_for(), followed by any test set, once all checks that need the plan are passed.
Dataset checked_for(const Dataset& data, const Plan& plan);

/// How the target drifts along a column of dates, with the ways on; empty if it does not.
std::string find_drift(const Dataset& data, const Findings& findings);

}  // namespace foldspan::data
