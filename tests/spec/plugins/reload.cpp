// Usage: reload PATH FIRST SECOND SPEC. Loads a plug-in at PATH, replaces it as a rebuild would, and builds SPEC.

#include <foldspan/spec.hpp>

#include <filesystem>
#include <iostream>

int main(int /*argc*/, char** argv) try {
    foldspan::Registry registry;
    for (const char* library : {argv[2], argv[3]}) {
        std::filesystem::remove(argv[1]);
        std::filesystem::copy_file(library, argv[1]);
        registry = foldspan::Registry();
        registry.load_plugin(argv[1]);
    }
    std::cout << registry.parse(argv[4]).traits().identity << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
