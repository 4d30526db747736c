#include "cli/flags/save_flags.hpp"

#include "base/text.hpp"
#include "cli/remarks.hpp"

#include <algorithm>
#include <utility>

namespace foldspan::cli {

void SaveFlags::declare(Flags& flags, const std::string& which) {
    flags.text("--save", "FILE", model_path_, "Save " + which + " as JSON, for 'foldspan predict'");
    flags.text("--coefficients", "FILE", coefficients_path_, "Write its coefficients as CSV, if it is linear");
}

void SaveFlags::check(const std::vector<Model>& models) const {
    if (!model_path_.empty()) {
        std::ranges::for_each(models, check_savable);
    }
}

void SaveFlags::open(const std::vector<std::string>& inputs, const OutputFlags* others) {
    bool output_is_taken = others != nullptr;
    const auto open_one = [&](const std::string& flag, const std::string& path, std::optional<OutputFile>& file) {
        if (path.empty()) {
            return;
        }
        refuse_to_replace(inputs, flag, path);
        if (others != nullptr) {
            others->refuse_overlap(flag, path);
        }
        if (file.emplace(path).is_standard_output() && std::exchange(output_is_taken, true)) {
            throw Error(flag + " cannot share standard output. Give it a file.");
        }
    };
    refuse_to_share("--save", model_path_, "--coefficients", coefficients_path_);
    open_one("--save", model_path_, model_file_);
    open_one("--coefficients", coefficients_path_, coefficients_file_);
}

void SaveFlags::write(const FittedModel& model) {
    print_summary(model.summary());
    if (model_file_) {
        model.save(model_file_->stream());
        model_file_->commit();
        print_remarks("note", {"the model is saved in " + in_quotes(model_path_)});
    }
    if (coefficients_file_) {
        if (!model.write_coefficients(coefficients_file_->stream())) {
            print_remarks("warning", {"The model has a step that is not linear, such as snv or log. Its coefficients "
                                      "apply to the values after that step, not to those in the file."});
        }
        coefficients_file_->commit();
    }
}

}  // namespace foldspan::cli
