#include "support/files.hpp"

#include "support/check.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace foldspan::test {

TempFolder::TempFolder() {
    std::string pattern = (std::filesystem::temp_directory_path() / "foldspan-test-XXXXXX").string();
    if (mkdtemp(pattern.data()) == nullptr) {
        throw std::runtime_error("cannot make " + pattern);
    }
    path_ = pattern;
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path(name);
}

std::string read_file(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw std::runtime_error("cannot read " + path.string());
    }
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return bytes.str();
}

ShellResult shell(const std::string& command) {
    const TempFolder folder;
    const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path().string();
    const std::string line = "PATH='" + programs + "':\"$PATH\"; (" + command + "\n) </dev/null >'" +
                             folder.path("out") + "' 2>'" + folder.path("err") + "'";
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(folder.path("out")), read_file(folder.path("err"))};
}

std::string refusal(const std::string& arguments) {
    const ShellResult result = shell("foldspan " + arguments);
    CHECK_MESSAGE(result.status == 2, arguments);
    CHECK(result.out.empty());
    return result.err;
}

}  // namespace foldspan::test
