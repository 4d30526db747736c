#include "fuzz/reading.hpp"
#include "fuzz/target.hpp"

/// The last byte chooses the flags.
void foldspan::fuzz::try_input(const std::string& input) {
    if (!input.empty()) {
        read_every_way(input.substr(0, input.size() - 1), static_cast<unsigned char>(input.back() ^ '\n'));
    }
}
