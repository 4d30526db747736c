#include "fuzz/target.hpp"

#include <foldspan/error.hpp>
#include <foldspan/spec.hpp>

void foldspan::fuzz::try_input(const std::string& input) {
    try {
        static_cast<void>(parse_model(input));
    } catch (const Error&) {
        return;
    }
}
