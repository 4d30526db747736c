#include "calibration/tallies.hpp"

#include <foldspan/error.hpp>

#include <fstream>

namespace foldspan::calibration {

void add(Tallies& tallies, const Key& key, const Sums& sums) {
    Sums& total = tallies[key];
    total.sets += sums.sets;
    total.hits += sums.hits;
    total.size += sums.size;
}

void save(const Tallies& tallies, const std::filesystem::path& path) {
    const std::filesystem::path partial = path.string() + ".partial";
    std::ofstream file(partial);
    file.precision(10);
    for (const auto& [key, sums] : tallies) {
        file << key[0] << '\t' << key[1] << '\t' << key[2] << '\t' << sums.sets << '\t' << sums.hits << '\t'
             << sums.size << '\n';
    }
    file.close();
    if (!file) {
        throw SystemError("cannot write " + partial.string());
    }
    std::filesystem::rename(partial, path);
}

Tallies load(const std::filesystem::path& path) {
    std::ifstream file(path);
    Tallies tallies;
    Key key;
    Sums sums;
    while (file >> key[0] >> key[1] >> key[2] >> sums.sets >> sums.hits >> sums.size) {
        tallies[key] = sums;
    }
    if (!file.eof()) {
        throw Error("cannot read " + path.string() + "; delete it, and its cell will be run again");
    }
    return tallies;
}

}  // namespace foldspan::calibration
