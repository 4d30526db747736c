#include "support/reference.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace foldspan::test {

Reference::Reference(const std::string& name) {
    const std::string path = "tests/reference/" + name + ".txt";
    std::ifstream file(path);
    if (!file) {
        throw std::runtime_error("cannot open " + path + "; run the tests from the project's root");
    }
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line);
        std::string key;
        if (words >> key && key[0] != '#') {
            auto& values = values_[key];
            for (std::string word; words >> word;) {
                values.push_back(std::strtod(word.c_str(), nullptr));
            }
        }
    }
}

const std::vector<double>& Reference::numbers(const std::string& key) const {
    const auto found = values_.find(key);
    if (found == values_.end()) {
        throw std::runtime_error("no reference value for " + key);
    }
    return found->second;
}

std::vector<Index> Reference::indices(const std::string& key) const {
    const auto& values = numbers(key);
    return {values.begin(), values.end()};
}

}  // namespace foldspan::test
