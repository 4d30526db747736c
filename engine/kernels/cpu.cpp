#include <foldspan/cpu.hpp>

namespace foldspan {

bool cpu_supports(CpuLevel level) {
#if defined(__x86_64__)
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    if (level == CpuLevel::avx2) {
        return avx2;
    }
    if (level == CpuLevel::avx512) {
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
    }
#endif
    return level == CpuLevel::baseline;
}

CpuLevel default_cpu_level() { return cpu_supports(CpuLevel::avx2) ? CpuLevel::avx2 : CpuLevel::baseline; }

std::string_view to_string(CpuLevel level) {
    if (level == CpuLevel::baseline) {
        return "baseline";
    }
    return level == CpuLevel::avx2 ? "avx2" : "avx512";
}

}  // namespace foldspan
