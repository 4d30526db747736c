#include "fuzz/reading.hpp"
#include "fuzz/target.hpp"

#include <cmath>

/// The magic string is given, so that every input reaches the .npy parser.
void foldspan::fuzz::try_input(const std::string& input) {
    const std::string content = "\x93NUMPY" + input;
    read_every_way(content, 1);
    try {
        const io::NpyArray array(io::Bytes(content), "input", input.size() % 2 == 1);
        const std::size_t row = array.rows() - 1;
        const std::size_t col = array.cols() - 1;
        std::shared_ptr<const void> owner;
        const auto mapped = array.as_rows(owner);
        if (mapped && std::islessgreater((*mapped)[row][col], array.number(row, col))) {
            std::abort();
        }
    } catch (const Error&) {
        return;
    }
}
