#pragma once

#include <foldspan/matrix.hpp>

#include <map>
#include <string>
#include <vector>

namespace foldspan::test {

/// Values that a peer computed: tests/reference/NAME.txt holds a key and its numbers on each line.
class Reference {
public:
    explicit Reference(const std::string& name);

    /// These throw if the key is missing.
    [[nodiscard]] const std::vector<double>& numbers(const std::string& key) const;
    [[nodiscard]] double number(const std::string& key) const { return numbers(key).at(0); }
    [[nodiscard]] std::vector<Index> indices(const std::string& key) const;

private:
    std::map<std::string, std::vector<double>> values_;
};

}  // namespace foldspan::test
