#include <foldspan/foldspan.hpp>

int main() { return foldspan::cpu_supports(foldspan::default_cpu_level()) ? 0 : 1; }
