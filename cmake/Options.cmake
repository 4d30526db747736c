# Options exist only at the top level, so that a parent project sees none of them.
if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_TESTING "Build the tests" ON)
    option(FOLDSPAN_BENCHMARKS "Build the benchmarks and the calibration study" OFF)
    option(FOLDSPAN_PYTHON "Build the Python package" OFF)
    option(FOLDSPAN_WERROR "Treat warnings as errors" OFF)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A parent project that names no build type still gets an optimised engine.
add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")

add_compile_options(-Wall -Wextra -Wshadow -Wnon-virtual-dtor $<$<BOOL:${FOLDSPAN_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # g++ 12 raises this falsely inside std::string (GCC bug 105329).
    add_compile_options(-Wno-restrict)
endif()
