#pragma once

#include <string>
#include <vector>

namespace foldspan::cli {

/// A key of a study file, with its values as they would be typed after the flag of its name.
struct StudySetting {
    std::string key;
    std::vector<std::string> values;
    std::size_t line = 0;
    bool is_boolean = false;  ///< The value is "yes" or "no".
};

using StudySettings = std::vector<StudySetting>;

struct StudyData {
    std::string name;
    std::size_t line = 0;
    StudySettings settings;  ///< Its own, after the common ones that those do not replace.
};

/// What a study file says. Paths are made relative to the working folder, and each model is a setting "model".
struct StudyFile {
    /// Throws Error, which names the line.
    explicit StudyFile(std::string file);

    /// "study.toml, line 3: " and the message.
    [[nodiscard]] std::string at(std::size_t line, std::string_view message) const;

    std::string path;
    StudySettings whole;  ///< Those that are about the study itself, such as its outputs.
    std::vector<StudyData> data_sets;
};

}  // namespace foldspan::cli
