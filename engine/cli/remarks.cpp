#include "cli/remarks.hpp"

#include "base/text.hpp"
#include "cli/flags/flags.hpp"

#include <fmt/core.h>

#include <cmath>
#include <iostream>

namespace foldspan::cli {
namespace {

std::string with_interval(const Estimate& score, double level) {
    const std::string estimate = fmt::format("{:.4g}", score.estimate);
    return std::isfinite(score.high - score.low)
               ? fmt::format("{} ({:g}% interval {:.4g} to {:.4g})", estimate, 100 * level, score.low, score.high)
               : estimate;
}

std::string validation_text(const std::optional<Validation>& validation) {
    if (!validation) {
        return "it has no validated score; to save a model with its score on held-out rows, use 'foldspan run --save'";
    }
    std::string text =
        fmt::format("its validated {} is {}", validation->metric, with_interval(validation->score, validation->level));
    if (!validation->corrected) {
        return text;
    }
    return fmt::format("{}; corrected for being the best of {}, it is {}", text, validation->models,
                       with_interval(*validation->corrected, validation->level));
}

}  // namespace

void print_remarks(std::string_view kind, const std::vector<std::string>& remarks) {
    for (const std::string& remark : remarks) {
        std::cerr << kind << ": " << printable(with_flags(remark)) << '\n';
    }
}

void print_choices(const std::vector<Choice>& choices) {
    for (const Choice& choice : choices) {
        std::cerr << printable("note: tuning chose " + choice.parameter + "=" + choice.value)
                  << (choice.on_edge ? ", at the edge of its grid\n" : "\n");
    }
}

void print_summary(const FitSummary& summary) {
    const DataSummary& data = summary.data;
    std::string model = fmt::format("the model is {}, fitted to {} and {}", in_quotes(summary.name),
                                    counted(data.rows, "row"), counted(data.features, "feature"));
    if (summary.method != IntervalMethod::none) {
        model += fmt::format(", with {:g}% prediction {} by {}", 100 * summary.level,
                             data.classes.empty() ? "intervals" : "sets", to_string(summary.method));
    }
    print_remarks("note", {model, validation_text(summary.validation)});
    print_choices(summary.choices);
    print_remarks("warning from the fit", summary.warnings);
}

}  // namespace foldspan::cli
