// Tests a plug-in's model: check_plugin LIBRARY SPEC

#include <foldspan/check.hpp>
#include <foldspan/spec.hpp>

#include <iostream>

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::cerr << "usage: check_plugin LIBRARY SPEC\n";
        return 2;
    }
    foldspan::Registry registry;
    registry.load_plugin(argv[1]);
    const foldspan::Model model = registry.parse(argv[2]);
    const std::vector<std::string> problems = foldspan::check_model(model);
    for (const std::string& problem : problems) {
        std::cout << problem << '\n';
    }
    std::cout << model.traits().identity << (problems.empty() ? " is sound\n" : " needs mending\n");
    return problems.empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
