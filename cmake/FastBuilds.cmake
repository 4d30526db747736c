# ccache and precompiled headers. Neither changes what is built.

if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    find_program(FOLDSPAN_CCACHE ccache)
    mark_as_advanced(FOLDSPAN_CCACHE)
    if(FOLDSPAN_CCACHE)
        # With these settings another clone finds the objects of this one, precompiled headers or not.
        set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
            CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${FOLDSPAN_CCACHE})
        add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
    endif()
endif()

# Precompiles the standard headers that most sources read, and any that follow the target. None is the project's own,
# so no edit makes them stale. Sources still name what they use: clang-tidy compiles without these.
function(foldspan_precompile target)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map>
        <memory> <mutex> <numeric> <optional> <set> <span> <stop_token> <string> <variant> <vector> <fmt/core.h> ${ARGN})
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
        # With a precompiled <string>, the false warning of GCC bug 105329 comes back under these names.
        target_compile_options(${target} PRIVATE -Wno-stringop-overflow -Wno-array-bounds)
    endif()
endfunction()
