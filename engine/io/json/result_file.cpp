#include "io/json/reader.hpp"
#include "io/json/shapes.hpp"
#include "io/json/writer.hpp"

#include <foldspan/json.hpp>

#include <cerrno>
#include <fstream>
#include <sstream>

namespace foldspan::io {
namespace {

Result read_result(json::Node root) {
    const json::Reader reader(root, "result");
    const json::Node* format = root.kind == json::Node::Kind::object ? reader.find("format") : nullptr;
    if (format == nullptr || format->count.value_or(0) == 0) {
        throw Error("not a foldspan result: it has no \"format\" number. Give a result that foldspan wrote as JSON");
    }
    if (*format->count > json::format_version) {
        throw Error("written by a newer foldspan, in format " + std::to_string(*format->count) +
                    "; this one reads up to format " + std::to_string(json::format_version) + ". Upgrade to read it");
    }
    Result result;
    json::describe_result(reader, result, reader.find("across") == nullptr || reader.find("data") != nullptr);
    json::check_shapes(result);
    return result;
}

}  // namespace
}  // namespace foldspan::io

namespace foldspan {

void write_json(std::ostream& out, const Result& result) {
    io::json::Writer(out).document([&](io::json::Writer& writer) {
        writer.field("format", io::json::format_version);
        io::json::describe_result(writer, result, !result.across || !result.models.empty());
    });
}

std::string to_json(const Result& result) {
    std::ostringstream out;
    write_json(out, result);
    return std::move(out).str();
}

Result from_json(std::string_view text) { return io::read_result(io::json::parse(text)); }

Result read_json(const std::filesystem::path& file) {
    const std::string name = printable(file.string());
    std::ifstream in(file, std::ios::binary);
    if (!in) {
        throw Error("cannot read " + name + ": " + std::generic_category().message(errno));
    }
    try {
        return io::read_result(io::json::parse(in));
    } catch (const Error& error) {
        throw Error(name + ": " + error.what());
    } catch (const std::ios_base::failure& error) {
        throw Error("cannot read " + name + ": " + error.code().message());
    }
}

}  // namespace foldspan
