#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"
#include "cli/process.hpp"
#include "request/options.hpp"

#include <set>

// The commands that fit one model to all rows, or use such a fit.

namespace foldspan::cli {
namespace {

/// The arguments of fit(), and the file that the data came from.
struct FitInputs {
    DataFile file;
    Dataset rows;
    Model model;
    FitOptions options;
};

void require_one_model(const Request& request, std::string_view command) {
    refuse_if(request.models.size() != 1, "{} needs exactly one --model, such as --model pls.", command);
}

/// Reads the data and any calibration rows, and prints their notes.
FitInputs read_fit(const Request& request, std::stop_token stop) {
    const request::Data data = request::read_data(request);
    print_remarks("note", data.rows.source().notices);
    FitInputs inputs{*data.file, data.rows, request::registry_of(request).parse(request.models.front()),
                     request::fit_options(request, data)};
    inputs.options.stop = std::move(stop);
    if (inputs.options.calibration) {
        print_remarks("note on the calibration rows", inputs.options.calibration->source().notices);
    }
    return inputs;
}

/// A model may have any name, but data needs a target and a spec.
bool has_saved_model(const Request& request) {
    const std::string path = lower_case(request.file.string());
    const bool is_table = path.ends_with(".csv") || path.ends_with(".tsv") || path.ends_with(".xlsx");
    return path.ends_with(".json") ||
           (!is_table && request.models.empty() && !request.has("target") && !request.has("targets"));
}

void check_for_saved_model(const Request& request) {
    std::set<std::string> usable{"file", "new", "id", "group", "predictions", "plugin", "threads"};
    Request of_rows(request::read_new);
    std::ranges::transform(request::options_of(of_rows), std::inserter(usable, usable.end()), &request::Option::name);
    for (const auto& [option, value] : request.given) {
        refuse_if(!usable.contains(option),
                  "--{} is settled when a model is fitted. With a saved model, leave it out. To fit one now, give the "
                  "data with --target and --model.",
                  option);
    }
    refuse_if(request.has("id") && request.has("group"),
              "with --group, each line is named by its group. Leave out --id.");
}

MatrixView announced(const NewRows& rows) {
    print_remarks("note on the new rows", rows.notices);
    print_remarks("warning", rows.warnings);
    return rows.features();
}

void predict_from_model(const Request& request, std::ostream& out) {
    const FittedModel model = FittedModel::load(request.file, request::registry_of(request));
    print_summary(model);
    const ReadOptions& options = request.reading;
    const NewRows rows =
        model.read_new(request.new_rows, {options.group.empty() ? options.id : options.group, options.format});
    const PredictedRows predicted = model.predict(announced(rows));
    print_remarks("warning", predicted.warnings);
    write_predicted_rows(out, rows, options.group.empty() ? predicted : by_group(predicted, rows.ids));
}

void predict_from_data(const Request& request, std::ostream& out, std::stop_token stop) {
    const FitInputs inputs = read_fit(request, std::move(stop));
    const NewRows rows = inputs.file.read_new(request.new_rows);
    const PredictedRows predicted = predict(inputs.rows, inputs.model, announced(rows), inputs.options);
    print_choices(predicted.choices);
    print_remarks("warning", predicted.warnings);
    write_predicted_rows(out, rows, predicted);
}

}  // namespace

ExitStatus fit_and_save(const Request& request) {
    require_one_model(request, "fit");
    refuse_if(!request.has("save") && !request.has("coefficients"),
              "fit needs --save FILE, the file to write the model to.");
    const StopOnSignal signals;
    request::Outputs outputs(request);
    with_threads(request::run_options(request).threads, [&] {
        const FitInputs inputs = read_fit(request, signals.token());
        if (request.has("save")) {
            check_savable(inputs.model);
        }
        write_model(request, outputs, fit(inputs.rows, inputs.model, inputs.options));
    });
    return ExitStatus::done;
}

ExitStatus predict_rows(Request request) {
    const bool is_saved = has_saved_model(request);
    refuse_if(!is_saved && lower_case(request.new_rows.string()).ends_with(".json"),
              "the saved model comes first: foldspan predict MODEL.json --new FILE.");
    is_saved ? check_for_saved_model(request) : require_one_model(request, "predict");
    refuse_if(!request.has("new"), "predict needs --new FILE, the rows to predict.");
    if (!request.has("predictions")) {
        request.set("predictions", "-");
    }
    const StopOnSignal signals;
    request::Outputs outputs(request);
    OutputFile& out = *outputs.find("predictions");
    with_threads(request::run_options(request).threads, [&] {
        is_saved ? predict_from_model(request, out.stream())
                 : predict_from_data(request, out.stream(), signals.token());
    });
    out.commit();
    return ExitStatus::done;
}

}  // namespace foldspan::cli
