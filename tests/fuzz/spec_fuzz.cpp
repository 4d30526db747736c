#include "fuzz/target.hpp"
#include "spec/identity.hpp"

#include <foldspan/error.hpp>
#include <foldspan/spec.hpp>

void foldspan::fuzz::try_input(const std::string& input) {
    static_cast<void>(spec::facts_of(spec::read_identity(input)));
    try {
        static_cast<void>(parse_model(input));
    } catch (const Error&) {
        return;
    }
}
