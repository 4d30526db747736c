#include "support/check.hpp"
#include "support/files.hpp"

namespace foldspan::test {
namespace {

constexpr std::string_view run_on_pipe = "' | foldspan run - --model baseline --leave-one-out ";

ShellResult run_on(const std::string& text, const std::string& flags) {
    return shell(std::string("printf '").append(text).append(run_on_pipe).append(flags));
}

TEST_CASE("the format flags reach the reader, and the output begins with what was read") {
    const ShellResult result =
        run_on(R"(a:b\nn:y:u:v\n7:EU:1.234:-9\n3:NA:2:1,5\n9:EU:3:2\n1:NA:4:3\n5:AS:5:4\n)",
               "--target y --delimiter : --decimal , --thousands point --skip 1 --header yes --row-names yes "
               "--missing -9 --not-missing NA --where y=EU,NA --name regions");
    CHECK(result.status == 0);
    CHECK_CONTAINS(result.out.substr(0, result.out.find('\n')), "regions: 4 rows, 2 features");
    CHECK_CONTAINS(result.out, "EU (2), NA (2)");
    CHECK_CONTAINS(result.out, "1 cell is missing, in v");
}

TEST_CASE("a wrong data flag says what would be right") {
    for (const auto& [flags, message] : std::initializer_list<std::pair<std::string, std::string>>{
             {"--target fta", "Did you mean 'fat'?"},
             {"--target fat --where x", "such as origin=Greece,Italy"},
             {"--target fat --task regresion", "Did you mean 'regression'?"},
             {"--target fat --header 1", "yes or no"},
             {"--target fat --delimiter ab", "one character"},
             {"--target fat --sheet 2", "not a workbook"}}) {
        const ShellResult result = run_on(R"(fat,x\n1.5,2\n2.5,3\n)", flags);
        CHECK(result.status == 2);
        CHECK_CONTAINS(result.err, message);
    }
}

}  // namespace
}  // namespace foldspan::test
