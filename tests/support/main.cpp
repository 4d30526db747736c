#define DOCTEST_CONFIG_IMPLEMENT
#include "support/check.hpp"

#include <cstdlib>
#include <iostream>

void foldspan::test::missing(const std::string& reason) {
    const char* ci = std::getenv("CI");
    if (ci != nullptr && std::string_view(ci) == "true") {
        FAIL_CHECK("missing: ", reason);
    } else {
        std::cout << "skipped: " << reason << '\n';
    }
}

int main(int argc, char** argv) { return doctest::Context(argc, argv).run(); }
