#include "fuzz/reading.hpp"
#include "fuzz/target.hpp"
#include "io/formats/formats.hpp"

/// The magic string is given, so that every input reaches the .npy parser.
void foldspan::fuzz::try_input(const std::string& input) {
    const std::string content = "\x93NUMPY" + input;
    read_every_way(content, 1);
    // Beside separate labels, a matrix is read in its own type.
    try {
        const auto table = io::npy_numbers(io::Bytes(content), "input", {.transpose = input.size() % 2 == 1});
        if (table && table->numbers(table->names().size() - 1).size() != table->rows()) {
            std::abort();
        }
    } catch (const Error&) {
        return;
    }
}
