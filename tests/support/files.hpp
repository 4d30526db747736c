#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace foldspan::test {

/// A new folder that is removed with this object.
class TempFolder {
public:
    TempFolder();
    ~TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;

    [[nodiscard]] std::string path(const std::string& name = {}) const { return (path_ / name).string(); }
    /// Returns the file's path.
    std::string write(const std::string& name, std::string_view bytes) const;

private:
    std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

struct ShellResult {
    int status = 0;
    std::string out;
    std::string err;
};

/// Runs a shell command with the built programs first on the PATH.
ShellResult shell(const std::string& command);

/// The message of a foldspan command that must stop before it gives any result.
std::string refusal(const std::string& arguments);

}  // namespace foldspan::test
