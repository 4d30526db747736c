#include <foldspan/read.hpp>

#include "io/datasets/reading.hpp"

namespace foldspan::io {
namespace {

std::string stem_of(const std::filesystem::path& path) {
    return path == "-" ? "stdin" : (path.extension() == ".gz" ? path.stem() : path).stem().string();
}

}  // namespace
}  // namespace foldspan::io

namespace foldspan {

struct DataFile::State {
    ReadOptions options;
    io::Reading reading;
};

DataFile::DataFile(const std::filesystem::path& path, const ReadOptions& options) {
    ReadOptions named = options;
    if (named.name.empty()) {
        named.name = io::stem_of(path);
    }
    io::Reading reading =
        io::refusing_excess(path, [&] { return io::read_data(io::Bytes::load(path), io::file_label(path), named); });
    state_ = std::make_shared<const State>(State{std::move(named), std::move(reading)});
}

const Dataset& DataFile::data() const { return state_->reading.data; }

Dataset DataFile::read_matching(const std::filesystem::path& path, const std::filesystem::path& labels) const {
    ReadOptions options = state_->options;
    options.name = io::stem_of(path);
    options.labels = labels;
    return io::refusing_excess(path, [&] {
        return io::read_matching_data(state_->reading, io::Bytes::load(path), io::file_label(path), options);
    });
}

NewRows DataFile::read_new(const std::filesystem::path& path) const {
    ReadOptions options = state_->options;
    options.labels.clear();
    const io::Schema& schema = state_->reading.schema;
    return io::refusing_excess(path, [&] {
        return io::read_new_rows(schema, io::Bytes::load(path), io::file_label(path),
                                 io::companion_format(schema, options));
    });
}

Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options) {
    return DataFile(path, options).data();
}

}  // namespace foldspan
