#include "io/json/reader.hpp"
#include "io/json/shapes.hpp"
#include "io/json/writer.hpp"

#include <foldspan/json.hpp>

#include <cerrno>
#include <fstream>
#include <sstream>

namespace foldspan {
namespace {

namespace json = io::json;

Result read_result(json::Node root) {
    const json::Reader reader(root, "result");
    reader.check_format("format", json::format_version);
    Result result;
    json::describe_result(reader, result, reader.find("across") == nullptr || reader.find("data") != nullptr);
    json::check_shapes(result);
    return result;
}

}  // namespace

void write_json(std::ostream& out, const Result& result) {
    json::Writer(out).document([&](json::Writer& writer) {
        writer.field("format", json::format_version);
        json::describe_result(writer, result, !result.across || !result.models.empty());
    });
}

std::string to_json(const Result& result) {
    std::ostringstream out;
    write_json(out, result);
    return std::move(out).str();
}

Result from_json(std::string_view text) { return read_result(json::parse(text)); }

Result read_json(const std::filesystem::path& file) {
    const std::string name = printable(file.string());
    std::ifstream in(file, std::ios::binary);
    refuse_if(!in, "cannot read {}: {}", name, std::generic_category().message(errno));
    try {
        return placing_errors(name, [&] { return read_result(json::parse(in)); });
    } catch (const std::ios_base::failure& error) {
        throw Error("cannot read " + name + ": " + error.code().message());
    }
}

}  // namespace foldspan
