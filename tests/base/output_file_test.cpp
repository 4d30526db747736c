#include "base/file.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

#include <foldspan/error.hpp>

#include <sys/stat.h>

#include <future>

using namespace foldspan;
using namespace foldspan::test;
namespace fs = std::filesystem;

namespace {

void write_whole(const std::string& path, const std::string& text) {
    OutputFile file(path);
    file.stream() << text;
    file.commit();
}

}  // namespace

TEST_CASE("an output file appears whole or not at all") {
    const TempFolder folder;
    const std::string path = folder.write("out", "old");
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
    const std::string text(200'000, 'x');
    {
        OutputFile abandoned(path);
        abandoned.stream() << text << std::flush;
        CHECK(read_file(path) == "old");
    }
    CHECK(read_file(path) == "old");
    write_whole(path, text);
    CHECK((read_file(path) == text));
    CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("links, FIFOs and devices are written through, not replaced") {
    const TempFolder folder;
    fs::create_symlink("not-yet", folder.path("link"));
    write_whole(folder.path("link"), "one");
    write_whole(folder.path("link"), "two");
    CHECK(fs::is_symlink(folder.path("link")));
    CHECK(read_file(folder.path("not-yet")) == "two");

    REQUIRE(::mkfifo(folder.path("fifo").c_str(), 0600) == 0);
    auto reader = std::async(std::launch::async, [&] { return read_file(folder.path("fifo")); });
    write_whole(folder.path("fifo"), "three");
    CHECK(reader.get() == "three");

    write_whole("/dev/null", "four");
    CHECK(fs::is_character_file("/dev/null"));
    CHECK_FALSE(OutputFile("/dev/null").is_standard_output());
    CHECK(OutputFile("-").is_standard_output());
}

TEST_CASE("a bad path is found on opening, and a full disk is a SystemError") {
    const TempFolder folder;
    CHECK_ERROR(OutputFile(folder.path("no/such")), "Check that its folder exists");
    CHECK_ERROR(OutputFile(folder.path()), "Choose another path");
    fs::create_symlink("loop", folder.path("loop"));
    CHECK_ERROR(OutputFile(folder.path("loop")), "loop");
    CHECK_THROWS_AS(write_whole("/dev/full", "x"), SystemError);
    CHECK_THROWS_AS(OutputFile("/dev/full").stream() << std::string(200'000, 'x'), SystemError);
}
