#pragma once

#include <foldspan/export.hpp>

#include <string_view>

namespace foldspan {

/// The vector instructions that the kernels use. Numbers repeat to the last bit within one level.
enum class CpuLevel { baseline, avx2, avx512 };

/// AVX2 with FMA where this CPU has it, else the baseline. Level avx512 is used only on request, but at
/// level avx2 a CPU with AVX-512 uses it wherever that changes no bit.
FOLDSPAN_API CpuLevel default_cpu_level();
FOLDSPAN_API bool cpu_supports(CpuLevel level);
FOLDSPAN_API std::string_view to_string(CpuLevel level);

}  // namespace foldspan
