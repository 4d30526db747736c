#include "fuzz/target.hpp"
#include "io/saved/model_file.hpp"

#include <sstream>

// The checksum is left aside, or no mutation would get as far as a prediction.
void foldspan::fuzz::try_input(const std::string& input) {
    try {
        const FittedModel model(std::make_shared<FittedState>(io::read_model_file(input, {}).state));
        std::vector<double> rows = std::vector<double>(2 * model.summary().data.features, 1.5);
        rows.front() = undefined;
        static_cast<void>(by_group(model.predict(view(rows.data(), 2, rows.size() / 2)), {"a", "a"}));
        std::ostringstream out;
        model.save(out);
        model.write_coefficients(out);
    } catch (const Error&) {
        return;
    }
}
