#include "fuzz/reading.hpp"
#include "fuzz/target.hpp"

/// The first line is given, so that every input reaches the ARFF parser. The last byte chooses the flags.
void foldspan::fuzz::try_input(const std::string& input) {
    if (!input.empty()) {
        read_every_way("@relation r\n" + input.substr(0, input.size() - 1),
                       static_cast<unsigned char>(input.back() ^ '\n'));
    }
}
