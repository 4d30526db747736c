#pragma once

#include "cli/commands.hpp"

namespace foldspan::cli {

/// A key of a study file.
struct StudySetting {
    std::string key;
    std::vector<std::string> values;  ///< As they would be typed after the flag of its name.
    std::size_t line = 0;
    enum class Form { one, list, boolean } form = Form::one;  ///< A boolean's value is "yes" or "no".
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
    explicit StudyFile(const Request& given);

    /// "study.toml, line 3".
    [[nodiscard]] std::string at(std::size_t line) const;

    std::string path;
    Request whole;  ///< The flags, and the keys about the study itself that they do not replace.
    std::vector<StudyData> data_sets;
    std::vector<Request> runs;  ///< One for each data set.
};

}  // namespace foldspan::cli
