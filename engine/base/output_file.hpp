#pragma once

#include <iosfwd>
#include <memory>
#include <string>

namespace foldspan::inline base {

/// A file that appears whole or not at all. Open it before the long work, so that a bad path is found early.
///
/// "-" is standard output. Devices and FIFOs are written in place, and a symbolic link is written through. Any other
/// file keeps its old content until commit().
class OutputFile {
public:
    /// Throws Error if `path` cannot be written, or SystemError if the machine is the cause.
    explicit OutputFile(const std::string& path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    /// A write that fails throws SystemError.
    [[nodiscard]] std::ostream& stream();
    /// Also true for other names of the same stream, such as /dev/stdout.
    [[nodiscard]] bool is_standard_output() const;
    /// Flushes the file and puts it in its place. Throws SystemError.
    void commit();

private:
    class Writer;
    std::unique_ptr<Writer> writer_;
};

}  // namespace foldspan::inline base
