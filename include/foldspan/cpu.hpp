#pragma once

#include <foldspan/export.hpp>

#include <cstddef>
#include <string_view>

namespace foldspan {

/// The vector instructions that the kernels use. Numbers repeat to the last bit within one level.
enum class CpuLevel { baseline, avx2, avx512 };

/// AVX2 with FMA where this CPU has it, else the baseline. Level avx512 is used only on request, but at
/// level avx2 a CPU with AVX-512 uses it wherever that changes no bit.
FOLDSPAN_API CpuLevel default_cpu_level();
FOLDSPAN_API bool cpu_supports(CpuLevel level);
FOLDSPAN_API std::string_view to_string(CpuLevel level);

/// The cores that this process may use: the least of its affinity mask, Slurm's grant and its cgroup's quota. Never 0.
FOLDSPAN_API std::size_t granted_threads();
/// Bytes: the least of its cgroup's limit, Slurm's, ulimit's and the machine's memory with its swap; 0 if none is
/// known.
FOLDSPAN_API std::size_t granted_memory();

}  // namespace foldspan
