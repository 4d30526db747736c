#include "support/check.hpp"
#include "support/files.hpp"

#include <algorithm>
#include <sstream>
#include <vector>

using namespace foldspan;
namespace fs = std::filesystem;

namespace {

std::vector<fs::path> files_in_docs(std::string_view extension) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator("docs")) {
        if (entry.path().extension() == extension) {
            files.push_back(entry.path());
        }
    }
    std::sort(files.begin(), files.end());
    return files;
}

std::vector<fs::path> pages() {
    auto all = files_in_docs(".md");
    all.insert(all.end(), {"README.md", "CHANGELOG.md"});
    return all;
}

std::vector<std::string> fenced_blocks(const fs::path& page, const std::string& language) {
    std::vector<std::string> blocks;
    std::istringstream lines(test::read_file(page));
    bool inside = false;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("```")) {
            inside = line == "```" + language;
            blocks.resize(blocks.size() + (inside ? 1 : 0));
        } else if (inside) {
            blocks.back() += line + '\n';
        }
    }
    return blocks;
}

std::string without_indentation(const std::string& code) {
    std::string flat;
    std::istringstream lines(code);
    for (std::string line; std::getline(lines >> std::ws, line);) {
        flat += line + '\n';
    }
    return flat;
}

}  // namespace

TEST_CASE("every sh block in the manual runs") {
    std::size_t ran = 0;
    for (const auto& page : pages()) {
        const test::TempFolder folder;
        fs::create_directory_symlink(fs::absolute("data"), folder.path("data"));
        fs::create_directory_symlink(fs::absolute("docs"), folder.path("docs"));
        for (const auto& block : fenced_blocks(page, "sh")) {
            const auto result =
                test::shell("cd '" + folder.path() + "' && bash -e '" + folder.write("block", block) + "'");
            CHECK_MESSAGE(result.status == 0, page.string(), ":\n", block, result.err);
            ++ran;
        }
    }
    CHECK(ran > 10);
}

TEST_CASE("every cpp block in the manual is part of a compiled example") {
    std::string examples;
    for (const auto& source : files_in_docs(".cpp")) {
        examples += without_indentation(test::read_file(source));
    }
    std::size_t found = 0;
    for (const auto& page : pages()) {
        for (const auto& block : fenced_blocks(page, "cpp")) {
            CHECK_MESSAGE(examples.find(without_indentation(block)) != std::string::npos, page.string(), ":\n", block);
            ++found;
        }
    }
    CHECK(found > 3);
}

TEST_CASE("every link between pages leads to a file") {
    for (const auto& page : pages()) {
        const std::string text = test::read_file(page);
        for (auto at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
            const std::string target = text.substr(at + 2, text.find_first_of(")#", at) - at - 2);
            if (target.find_first_of(": ") == std::string::npos) {
                CHECK_MESSAGE(fs::exists(page.parent_path() / target), page.string(), ": ", target);
            }
        }
    }
}
