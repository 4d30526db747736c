#include "cli/flags/fit_flags.hpp"

#include "cli/remarks.hpp"

#include <fmt/core.h>

namespace foldspan::cli {

void FitFlags::declare(Flags& flags) {
    data_.declare(flags);
    models_.declare(flags);
    flags.text("--metric", "NAME", metric_, "What tuning aims at (accuracy or rmse)");
    statistics_.declare_seed(flags);
    flags.heading("Prediction intervals, and sets of classes");
    flags.text("--method", "NAME", method_, "cv+ (default), jackknife+, split, quantile, cqr or none");
    flags.number("--level", "L", level_, "The share of new rows to cover (0.95)");
    flags.count("--folds", "K", folds_, "For cv+ (10)");
    flags.text("--calibration", "FILE", calibration_path_,
               "For split (then the default) and cqr: rows to calibrate on");
    flags.number("--calibration-share", "S", share_, "Without that file: the share of the data to calibrate on (0.25)");
    machine_.declare(flags);
}

IntervalOptions FitFlags::intervals() const {
    IntervalOptions intervals{.level = level_};
    if (!method_.empty()) {
        intervals.method = interval_method(method_);
    } else if (!calibration_path_.empty() || share_) {
        intervals.method = IntervalMethod::split;
    }
    intervals.folds = folds_.value_or(intervals.folds);
    intervals.calibration_share = share_.value_or(intervals.calibration_share);
    return intervals;
}

void FitFlags::check(std::string_view command) const {
    if (models_.given() != 1) {
        throw Error(fmt::format("{} needs exactly one --model, such as --model pls.", command));
    }
    const IntervalMethod method = intervals().method;
    if (folds_ && method != IntervalMethod::cv_plus) {
        throw Error("--folds is for --method cv+ alone. Leave it out.");
    }
    const bool sets_aside = method == IntervalMethod::split || method == IntervalMethod::cqr;
    if (share_ && (!sets_aside || !calibration_path_.empty())) {
        throw Error("--calibration-share is for the methods split and cqr, without --calibration. Leave it out.");
    }
}

FitInputs FitFlags::read(std::stop_token stop) const {
    const DataFile file = data_.read();
    print_remarks("note", file.data().source().notices);
    FitInputs inputs{file,
                     models_.models(file.data().task()).front(),
                     {.intervals = intervals(),
                      .seed = statistics_.statistics().seed,
                      .metric = metric_,
                      .memory = machine_.memory(),
                      .cpu_level = machine_.cpu_level(),
                      .stop = std::move(stop)}};
    if (!calibration_path_.empty()) {
        const Dataset rows = file.read_matching(calibration_path_, data_.test_labels());
        print_remarks("note on the calibration rows", rows.source().notices);
        inputs.options.calibration = rows;
    }
    return inputs;
}

std::vector<std::string> FitFlags::inputs() const {
    return {data_.path(), calibration_path_, data_.options().labels.string(), data_.test_labels()};
}

}  // namespace foldspan::cli
