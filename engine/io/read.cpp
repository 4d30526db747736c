#include <foldspan/read.hpp>

#include "io/datasets/reading.hpp"

namespace foldspan {
namespace {

std::string stem_of(const std::filesystem::path& path) {
    return path == "-" ? "stdin" : (path.extension() == ".gz" ? path.stem() : path).stem().string();
}

}  // namespace

struct DataFile::State {
    ReadOptions options;
    Reading reading;
};

DataFile::DataFile(const std::filesystem::path& path, const ReadOptions& options) {
    ReadOptions named = options;
    if (named.name.empty()) {
        named.name = stem_of(path);
    }
    Reading reading = refusing_excess(path, [&] { return read_data(Bytes::load(path), file_label(path), named); });
    state_ = std::make_shared<const State>(State{std::move(named), std::move(reading)});
}

const Dataset& DataFile::data() const { return state_->reading.data; }

Dataset DataFile::read_matching(const std::filesystem::path& path, const std::filesystem::path& labels) const {
    ReadOptions options = state_->options;
    options.name = stem_of(path);
    options.labels = labels;
    return refusing_excess(
        path, [&] { return read_matching_data(state_->reading, Bytes::load(path), file_label(path), options); });
}

NewRows DataFile::read_new(const std::filesystem::path& path) const {
    ReadOptions options = state_->options;
    options.labels.clear();
    return refusing_excess(
        path, [&] { return read_new_rows(state_->reading, Bytes::load(path), file_label(path), options); });
}

Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options) {
    return DataFile(path, options).data();
}

}  // namespace foldspan
