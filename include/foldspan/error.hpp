#pragma once

#include <foldspan/export.hpp>

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace foldspan {

/// Bad input or usage. The message is for the user: it names the place, the cause and the remedy.
class FOLDSPAN_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;

    /// The first option that the remedy names, such as "FileFormat::header"; empty if it names none.
    [[nodiscard]] std::string option() const;
};

/// Errors, notices and warnings name options as C++ does: "FileFormat::sheet", "FileFormat::header = true", or for a
/// function's argument "read_scores::ignore". A front end rewrites them in its own terms with this.
///
/// What `spell` returns replaces the option and any " = " with its value. A value that is not a word, such as a quoted
/// name, is passed as empty and stays in the text.
FOLDSPAN_API std::string spell_options(
    std::string_view message,
    const std::function<std::string(std::string_view option, std::optional<std::string_view> value)>& spell);

/// The machine let the work down, as with a full disk; the input may be fine.
class FOLDSPAN_API SystemError : public Error {
public:
    using Error::Error;
};

/// The caller's stop token was triggered. Finished work is in the checkpoint, if there is one.
class FOLDSPAN_API Stopped : public Error {
public:
    Stopped() : Error("stopped on request") {}
};

}  // namespace foldspan
