#pragma once

#include "io/formats/table.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

#include <foldspan/json.hpp>

#include <fmt/core.h>

#include <numeric>

namespace foldspan::test {

/// Runs commands in a copy of tests/inputs/faults, which also has the Tecator data.
class Faults {
public:
    Faults() {
        std::filesystem::copy("tests/inputs/faults", folder.path(), std::filesystem::copy_options::recursive);
        std::filesystem::copy_file("data/tecator.csv", folder.path("tecator.csv"));
    }

    [[nodiscard]] ShellResult sh(const std::string& command) const {
        return shell(fmt::format("cd {} && {{ {}; }}", folder.path(), command));
    }

    /// The output of a command that must succeed.
    std::string must(const std::string& command) const {  // NOLINT(modernize-use-nodiscard)
        const ShellResult done = sh(command);
        REQUIRE_MESSAGE(done.status == 0, command, "\n", done.err);
        return done.out;
    }

    [[nodiscard]] Result result(const std::string& arguments) const {
        return from_json(must("foldspan " + arguments + " --json -"));
    }

    /// Of the first model.
    [[nodiscard]] double score(const std::string& arguments, const char* metric) const {
        return result("run " + arguments).models.at(0).metric(metric).estimate;
    }

    [[nodiscard]] io::Table table(const std::string& arguments) const {
        return io::Table::parse(must("foldspan " + arguments), "output");
    }

    /// The message of a command that must stop before it gives any result.
    [[nodiscard]] std::string refusal(const std::string& arguments) const {
        const ShellResult done = sh("foldspan " + arguments);
        CHECK_MESSAGE(done.status == 2, arguments, "\n", done.err);
        CHECK(done.out.empty());
        return done.err;
    }

    TempFolder folder;
};

inline std::string notices_of(const Result& result) {
    return std::accumulate(result.data.notices.begin(), result.data.notices.end(), std::string());
}

inline std::vector<double> numbers_in(const io::Table& table, std::string_view column) {
    return table.numbers(table.column(column), io::Table::Infinities::allow);
}

inline std::vector<std::string> texts_in(const io::Table& table, std::string_view column) {
    return table.texts(table.column(column));
}

}  // namespace foldspan::test
