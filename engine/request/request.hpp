#pragma once

#include <foldspan/foldspan.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace foldspan::request {

/// Each is a bit, so that an option can name all that take it.
enum Command : unsigned {
    run = 1U << 0U,
    study = 1U << 1U,
    splits = 1U << 2U,
    score = 1U << 3U,
    compare = 1U << 4U,
    fit = 1U << 5U,
    predict = 1U << 6U,
    merge = 1U << 7U,
    report = 1U << 8U,
    read = 1U << 9U,       ///< Python's read().
    read_new = 1U << 10U,  ///< A saved model's new rows.
};

/// One entry of an option of the form A=B.
struct Entry {
    std::string key;
    std::vector<std::string> items;
};

/// A value from any front end. A text is read as on the command line, so a list's is split at its commas. Items are
/// taken as they are.
using Value = std::variant<bool, std::string, std::vector<std::string>, Entry>;

/// All that a user can ask of a command, by flags, study keys or keywords. The defaults are those of the members.
struct FOLDSPAN_API Request {
    using Path = std::filesystem::path;

    explicit Request(Command asked) : command(asked) {}

    /// Throws Error for an option that the command lacks, and for a wrong value. A list grows with each call.
    void set(std::string_view option, const Value& value);
    /// False too for a flag that was set to false, and for an empty text.
    [[nodiscard]] bool has(std::string_view option) const { return given.contains(option); }

    Command command;
    std::map<std::string, Value, std::less<>> given{};  ///< The last value of each option.

    Path file{};
    std::vector<Path> files{};
    ReadOptions reading;
    Path test_labels{};
    PredictionFileOptions predicted;  ///< Only the names of columns. The rest is in `reading`.
    bool lower_is_better = false;
    Path new_rows{};

    std::vector<std::string> models{};
    std::vector<Path> plugins{};
    TuningOptions tuning;

    KFold kfold{};
    Bootstrap bootstrap{0};
    bool leave_one_out = false;
    Holdout holdout{};
    Forward forward{};
    Path splits_file{};
    Path test{};
    std::string scan{};
    Path scan_file{};

    Options options;
    IntervalOptions intervals;
    double prediction_level = undefined;
    Path calibration{};
    double guard_level = PredictOptions().guard_level;
    Shard shard{};
    bool dry_run = false;

    Path json{};
    Path html{};
    Path figures{};
    Path predictions{};
    Path save{};
    Path coefficients{};
    ReportOptions report_options;
    std::string data_set{};
    std::vector<std::string> tables{};
    TableFormat table_format = TableFormat::markdown;
    bool methods = false;
};

}  // namespace foldspan::request
