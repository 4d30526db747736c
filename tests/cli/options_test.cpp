#include "support/check.hpp"
#include "support/files.hpp"

#include <foldspan/error.hpp>
#include <foldspan/read.hpp>

namespace foldspan::test {

TEST_CASE("an error names its option, and the command line spells it as a flag") {
    const TempFolder folder;
    const std::string file = folder.write("t.csv", "1,2\n3,4\n5,6\n");
    std::string option;
    try {
        static_cast<void>(read_dataset(file, {.target = "fat"}));
    } catch (const Error& error) {
        CHECK_CONTAINS(error.what(), "give FileFormat::header = true.");
        option = error.option();
    }
    CHECK(option == "FileFormat::header");
    CHECK(Error("no remedy").option().empty());
    CHECK_CONTAINS(shell("foldspan run " + file + " --target fat").err, "give --header yes.");
    CHECK_CONTAINS(shell("foldspan run data/tecator.csv --target grade --model pls").err, "pass --task regression if");
}

TEST_CASE("notices are spelled too, but not a user's own text") {
    const TempFolder folder;
    const std::string file = folder.write("t.csv", "y,a,b\n0.5,1,2\n1.5,2,1\n2.5,4,4\n3.5,3,7\n");
    CHECK(read_dataset(file, {.target = "y", .ignore = {"b"}}).source().notices.back() ==
          "Left out by ReadOptions::ignore: b.");
    CHECK_CONTAINS(shell("foldspan run " + file + " --target y --ignore b --folds 2 --model baseline --json -").out,
                   "Left out by --ignore: b.");

    const auto keyword = [](std::string_view name, std::optional<std::string_view> value) {
        return std::string(name.substr(name.rfind(':') + 1)).append(value ? "=" : "").append(value.value_or(""));
    };
    CHECK(spell_options("'FileFormat::skip': give FileFormat::missing = 'ND', or FileFormat::header = false.",
                        keyword) == "'FileFormat::skip': give missing='ND', or header=false.");
    CHECK(spell_options("Set Traits::identity or MyOptions::x.", keyword) == "Set Traits::identity or MyOptions::x.");
}

TEST_CASE("no command replaces its input through a hard link") {
    const TempFolder folder;
    const std::string content = "y,a\n0.5,1\n1.5,2\n2.5,4\n3.5,3\n";
    const std::string file = folder.write("t.csv", content);
    std::filesystem::create_hard_link(file, folder.path("link"));
    const std::string common = file + " --target y --model baseline --folds 2 --predictions " + folder.path("link");
    CHECK_CONTAINS(shell("foldspan run " + common).err, "would replace the input");
    CHECK_CONTAINS(shell("foldspan predict " + common + " --new " + file).err, "would replace the input");
    CHECK(read_file(folder.path("link")) == content);
}

TEST_CASE("each item of a study's list is read as the flag's value would be") {
    const TempFolder folder;
    folder.write("t.csv", "y,a,b,c,d\n0.5,1,2,3,1\n1.5,2,1,5,0\n2.5,4,4,1,3\n3.5,3,7,2,2\n");
    const auto study = [&](const std::string& keys) {
        const std::string text = "model = 'baseline'\n[[data]]\nfile = 't.csv'\ntarget = 'y'\n" + keys;
        return shell("foldspan study --json - " + folder.write("t.toml", text));
    };
    CHECK_CONTAINS(study("folds = 2\nignore = ['a,b', 'c']").out, "\"features\": 1,");
    CHECK_CONTAINS(study("folds = [2, 3]").err, "line 5");
}

}  // namespace foldspan::test
