// Selects a model that tells lean meat from fatty, saves it, and then uses it as a deployed program would.

#include <foldspan/foldspan.hpp>

#include <fstream>
#include <iostream>

namespace {

void show(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
        std::cerr << "warning: " << warning << '\n';
    }
}

void select_model(const std::filesystem::path& known, const std::filesystem::path& model_file) {
    const foldspan::Dataset data =
        foldspan::read_dataset(known, {.target = "grade", .group = "sample", .ignore = {"fat"}});
    const std::vector models{foldspan::parse_model("snv | plsda"), foldspan::parse_model("snv | lda"),
                             foldspan::parse_model("forest")};
    const foldspan::Result result = foldspan::evaluate(data, models, foldspan::KFold{.folds = 10, .repeats = 5});
    show(result.warnings);
    std::cout << foldspan::text_report(result);
    std::ofstream("selection.html") << foldspan::html_report(result);

    const foldspan::FittedModel leader = foldspan::fit_leader(data, models, result, {.intervals = {.level = 0.9}});
    show(leader.summary().warnings);
    leader.save(model_file);
}

void use_model(const std::filesystem::path& model_file, const std::filesystem::path& unknown) {
    const auto model = foldspan::FittedModel::load(model_file);
    const foldspan::NewRows rows = model.read_new(unknown);
    show(rows.warnings);
    const foldspan::PredictedRows predicted = model.predict(rows.features());
    for (std::size_t row = 0; row < predicted.prediction.size(); ++row) {
        std::cout << "row " << row << ": ";
        if (predicted.flags[row] != foldspan::RowFlag::none) {
            std::cout << "flagged, so measure it again\n";
        } else if (predicted.sets[row].size() > 1) {
            std::cout << "undecided\n";
        } else {
            std::cout << predicted.classes[static_cast<std::size_t>(predicted.prediction[row])] << '\n';
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::cerr << "usage: grade_meat KNOWN.csv NEW.csv\n";
        return 2;
    }
    select_model(argv[1], "grade.json");
    use_model("grade.json", argv[2]);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
