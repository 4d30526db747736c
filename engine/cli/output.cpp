#include "cli/output.hpp"

#include "base/text.hpp"
#include "request/options.hpp"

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

void spell_flags(Result& result) {
    for (auto* remarks : {&result.data.notices, &result.warnings, &result.run.warnings}) {
        std::ranges::transform(*remarks, remarks->begin(), request::with_flags);
    }
    std::ranges::for_each(result.results, spell_flags);
}

}  // namespace

void print_remarks(std::string_view kind, const std::vector<std::string>& remarks) {
    for (const std::string& remark : remarks) {
        std::cerr << kind << ": " << printable(request::with_flags(remark)) << '\n';
    }
}

void print_choices(const std::vector<Choice>& choices) {
    for (const Choice& choice : choices) {
        std::cerr << printable("note: tuning chose " + choice.parameter + "=" + choice.value)
                  << (choice.on_edge ? ", at the edge of its grid\n" : "\n");
    }
}

void print_summary(const FittedModel& fitted) {
    constexpr std::size_t most = 20;
    const std::vector<FittedModel> targets = fitted.targets();
    for (const FittedModel& own : std::span(targets).first(std::min(targets.size(), most))) {
        print_remarks("note", {"for the target " + in_quotes(own.summary().data.target) + ":"});
        print_summary(own);
    }
    if (!targets.empty()) {
        print_remarks("note", {"the model predicts " + counted(targets.size(), "target")});
        return;
    }
    const FitSummary& summary = fitted.summary();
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

void check_show(const Request& request, const Result& result) {
    std::vector<std::string> names;
    for (const ModelResult& model : result.models) {
        append(names, mapped(model.metrics, &MetricResult::name));
    }
    for (std::size_t i = 0; result.problems && i < result.problems->models.size(); ++i) {
        append(names, mapped(result.problems->models[i].metrics, &Problems::Scores::name));
    }
    check_report_options(request.report_options,
                         result.across || result.problems ? std::nullopt : std::optional(result.data.classes.size()),
                         names);
}

void write_result(const Request& request, request::Outputs& outputs, Result result, bool with_text) {
    spell_flags(result);
    // The result may have taken days, so one output that fails does not keep back the others.
    std::exception_ptr failure;
    const auto write = [&](OutputFile* file, const std::function<void(std::ostream&)>& fill) {
        try {
            if (file != nullptr) {
                fill(file->stream());
                file->commit();
            }
        } catch (const Error&) {
            failure = failure ? failure : std::current_exception();
        }
    };
    write(outputs.find("json"), [&](std::ostream& out) { write_json(out, result); });
    write(outputs.find("html"), [&](std::ostream& out) { out << html_report(result, request.report_options); });
    write(outputs.find("predictions"), [](std::ostream& /*out*/) {});
    if (with_text && !outputs.takes_standard_output()) {
        OutputFile terminal("-");
        write(&terminal,
              [&](std::ostream& out) { out << request::with_flags(text_report(result, request.report_options)); });
    }
    print_remarks("warning", result.warnings);
    print_remarks("warning", result.run.warnings);
    if (failure) {
        std::rethrow_exception(failure);
    }
}

ExitStatus report_failed_models(const Result& result) {
    ExitStatus status = ExitStatus::done;
    for (const ModelResult& model : result.models) {
        if (model.failed_splits == result.plan.splits) {
            std::cerr << fmt::format("foldspan: {} failed on every split: {}\n", in_quotes(model.name),
                                     printable(model.failures.at(0).text));
            status = ExitStatus::failed;
        }
    }
    for (std::size_t i = 0; result.problems && i < result.problems->models.size(); ++i) {
        const Problems::Model& model = result.problems->models[i];
        const auto has_none = [](const Problems::Scores& own) {
            return std::ranges::all_of(own.estimate, [](double score) { return std::isnan(score); });
        };
        if (std::ranges::all_of(model.metrics, has_none)) {
            std::cerr << fmt::format("foldspan: {} failed on all {}.\n", in_quotes(model.name), result.problems->kind);
            status = ExitStatus::failed;
        }
    }
    return status;
}

void write_model(const Request& request, request::Outputs& outputs, const FittedModel& model) {
    print_summary(model);
    if (OutputFile* file = outputs.find("save")) {
        model.save(file->stream());
        file->commit();
        print_remarks("note", {"the model is saved in " + in_quotes(request.save.string())});
        if (const std::string note = request::note_on_saving(model); !note.empty()) {
            print_remarks("note", {note});
        }
    }
    if (OutputFile* file = outputs.find("coefficients")) {
        if (!model.write_coefficients(file->stream())) {
            print_remarks("warning", {"The model has a step that is not linear, such as snv or log. Its coefficients "
                                      "apply to the values after that step, not to those in the file."});
        }
        file->commit();
    }
}

}  // namespace foldspan::cli
