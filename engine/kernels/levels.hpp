#pragma once

#include <foldspan/cpu.hpp>

// Each file in per_level/ is compiled once for each CPU level and sealed, so that the linker cannot merge its inline
// functions with another level's. Its one visible symbol is a table of functions over raw pointers. It must have no
// dynamic initialiser at namespace scope, since that would run on any CPU.

namespace foldspan::kernels {

/// The level to take a kernel from if it is width-neutral: if each result is a fixed chain of operations, with every
/// multiply-add spelled out, so that AVX2 and AVX-512 give the same bits.
inline CpuLevel widened(CpuLevel level) {
    return level == CpuLevel::avx2 && cpu_supports(CpuLevel::avx512) ? CpuLevel::avx512 : level;
}

}  // namespace foldspan::kernels

#define FOLDSPAN_PASTE_LEVEL(name, level) foldspan_kernels_##name##_##level
#define FOLDSPAN_TABLE_NAME(name, level) FOLDSPAN_PASTE_LEVEL(name, level)

/// In per_level/: `FOLDSPAN_KERNEL_TABLE(DenseKernels, dense){.multiply = multiply};`
#define FOLDSPAN_KERNEL_TABLE(Table, name) extern "C" constinit const Table FOLDSPAN_TABLE_NAME(name, FOLDSPAN_LEVEL)

/// In the table's header: defines `const Table& <name>_kernels(CpuLevel)`.
#if defined(__x86_64__)
#define FOLDSPAN_KERNEL_CHOOSER(Table, name)                                                                \
    extern "C" const Table foldspan_kernels_##name##_baseline;                                              \
    extern "C" const Table foldspan_kernels_##name##_avx2;                                                  \
    extern "C" const Table foldspan_kernels_##name##_avx512;                                                \
    inline const Table& name##_kernels(CpuLevel level) {                                                    \
        if (level == CpuLevel::baseline) {                                                                  \
            return foldspan_kernels_##name##_baseline;                                                      \
        }                                                                                                   \
        return level == CpuLevel::avx2 ? foldspan_kernels_##name##_avx2 : foldspan_kernels_##name##_avx512; \
    }
#else
#define FOLDSPAN_KERNEL_CHOOSER(Table, name)                   \
    extern "C" const Table foldspan_kernels_##name##_baseline; \
    inline const Table& name##_kernels(CpuLevel /*level*/) { return foldspan_kernels_##name##_baseline; }
#endif
