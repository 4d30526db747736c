#define DOCTEST_CONFIG_IMPLEMENT
#include "support/check.hpp"

#include <cstdlib>
#include <iostream>

namespace {

bool any_skipped = false;

}  // namespace

void foldspan::test::missing(const std::string& reason) {
    const char* ci = std::getenv("CI");
    if (ci != nullptr && std::string_view(ci) == "true") {
        FAIL_CHECK("missing: ", reason);
    } else {
        std::cout << "skipped: " << reason << '\n';
        any_skipped = true;
    }
}

int main(int argc, char** argv) {
    constexpr int skipped = 77;
    const int status = doctest::Context(argc, argv).run();
    return status == 0 && any_skipped ? skipped : status;
}
