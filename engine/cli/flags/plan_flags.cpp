#include "cli/flags/plan_flags.hpp"

#include "base/text.hpp"

#include <array>
#include <foldspan/error.hpp>

namespace foldspan::cli {

namespace {

/// Dates are read as seconds, so a unit turns into those.
double parse_time_gap(const std::string& text) {
    constexpr std::string_view units = "smhdw";
    constexpr std::array seconds{1, 60, 3600, 86'400, 604'800};
    const std::size_t unit = text.empty() ? std::string_view::npos : units.find(text.back());
    const std::optional<double> number = to_number(unit < units.size() ? text.substr(0, text.size() - 1) : text);
    if (!number || *number < 0) {
        throw Error(
            "--time-gap takes a number in the units of --time or, for dates, one such as 30m, 12h, 7d or 2w, not " +
            in_quotes(text) + ".");
    }
    return *number * (unit < units.size() ? seconds.at(unit) : 1);
}

}  // namespace

void PlanFlags::declare(Flags& flags) {
    flags.heading("Plan");
    flags.count("--folds", "K", folds_, "Repeated k-fold cross-validation, the default plan (10 folds)");
    flags.count("--repeats", "R", repeats_, "Repeats of the folds or of the holdout (10)");
    flags.count("--bootstrap", "B", bootstrap_, "B bootstrap samples, scored out of the bag or on --test");
    flags.toggle("--leave-one-out", leave_one_out_, "Hold out one row at a time, or one group with --group");
    flags.number("--holdout", "SHARE", holdout_, "Hold out this share at random, such as 0.2");
    flags.count("--forward", "K", forward_, "Test on K stretches of time, training on what came before");
    flags.count("--gap", "N", gap_, "With --forward: the rows or groups to leave out before each stretch");
    flags.custom(
        "--time-gap", "T", [this](const std::string& text) { time_gap_ = parse_time_gap(text); },
        "Likewise as a span of --time: a number, or for dates 12h, 7d and so on");
    flags.count("--window", "N", window_, "With --forward: train on only the latest N rows or groups");
    flags.text("--splits", "FILE", splits_, "Your own splits: repeat,fold,row,role");
    flags.text("--test", "FILE", test_, "Train on all of DATA and test on this file");
}

void PlanFlags::refuse_mixed_plans(bool has_time) const {
    const std::initializer_list<std::pair<const char*, bool>> plans{
        {"--folds", folds_.has_value()},     {"--bootstrap", bootstrap_ && test_.empty()},
        {"--leave-one-out", leave_one_out_}, {"--holdout", holdout_.has_value()},
        {"--forward", forward_.has_value()}, {"--splits", !splits_.empty()},
        {"--test", !test_.empty()}};
    std::vector<std::string> given;
    for (const auto& [name, is_given] : plans) {
        if (is_given) {
            given.emplace_back(name);
        }
    }
    if (given.size() > 1) {
        throw Error(listed(given) + " are different plans. Choose one.");
    }
    if (repeats_ && !given.empty() && !folds_ && !holdout_) {
        throw Error("--repeats goes with --folds or --holdout, not with " + given.front() + ". Leave it out.");
    }
    for (const auto& [name, is_given] :
         {std::pair("--gap", gap_.has_value()), std::pair("--time-gap", time_gap_.has_value()),
          std::pair("--window", window_.has_value()), std::pair("--time", has_time && splits_.empty())}) {
        if (is_given && !forward_) {
            throw Error(
                std::string(name) +
                " goes with --forward K; other plans ignore the order of time. Add --forward, or leave it out.");
        }
    }
    if (time_gap_ && !has_time) {
        throw Error("--time-gap needs --time COL. For a gap in rows, use --gap.");
    }
    if (window_ == 0) {
        throw Error("--window must be 1 or more. Leave it out to train on all earlier rows.");
    }
}

Plan PlanFlags::plan(const DataFile& file, const DataFlags& data_flags, std::string_view interval) const {
    refuse_mixed_plans(!data_flags.options().time.empty());
    if (!test_.empty()) {
        return TestSet{file.read_matching(test_, data_flags.test_labels()), bootstrap_.value_or(0)};
    }
    if (!splits_.empty()) {
        return read_splits(splits_, file.data());
    }
    if (bootstrap_) {
        return Bootstrap{*bootstrap_};
    }
    if (leave_one_out_) {
        return LeaveOneOut{};
    }
    if (holdout_) {
        return Holdout{*holdout_, repeats_.value_or(Holdout{}.repeats)};
    }
    if (forward_) {
        return Forward{*forward_, gap_.value_or(0), window_.value_or(0), time_gap_.value_or(0)};
    }
    if (interval == "conservative-z" && !folds_) {
        return Holdout{0.1, repeats_.value_or(15)};  // Nadeau and Bengio's design.
    }
    return KFold{folds_.value_or(KFold{}.folds), repeats_.value_or(KFold{}.repeats)};
}

}  // namespace foldspan::cli
