include(${PROJECT_SOURCE_DIR}/cmake/Kernels.cmake)

configure_file(${PROJECT_SOURCE_DIR}/cmake/version.hpp.in ${PROJECT_BINARY_DIR}/include/foldspan/version.hpp)
set(public_includes ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)

# What the project's own code compiles against. None of it reaches callers.
add_library(foldspan_internal INTERFACE)
target_include_directories(foldspan_internal INTERFACE ${public_includes} ${CMAKE_CURRENT_SOURCE_DIR})
# Without CPUID, Eigen blocks its products alike on every node.
target_compile_definitions(foldspan_internal INTERFACE EIGEN_DONT_PARALLELIZE EIGEN_NO_CPUID)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
    # Keeps fmt::format in <fmt/core.h>, which in older versions compiles far faster than <fmt/format.h>.
    target_compile_definitions(foldspan_internal INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
target_link_libraries(foldspan_internal INTERFACE
    TBB::tbb Eigen3::Eigen xtensor xsimd Boost::headers fmt::fmt nlohmann_json::nlohmann_json FastFloat::fast_float
    ZLIB::ZLIB pugixml::pugixml PkgConfig::foldspan_xxhash PkgConfig::foldspan_zip $<LINK_ONLY:PkgConfig::foldspan_utf8proc>
    $<LINK_ONLY:Iconv::Iconv> $<LINK_ONLY:libsvm> ${CMAKE_DL_LIBS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(base|cli|python|kernels/per_level)/")
file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/per_level/*.cpp)
foldspan_add_kernels(sealed_kernels ${kernel_sources})

# g++ 12 raises this falsely inside std::stop_source (at -Og) and inside date.h.
set_source_files_properties(run/cluster/coordinator.cpp run/cluster/worker.cpp io/datasets/times.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
set_source_files_properties(models/neighbours/libsvm.cpp PROPERTIES INCLUDE_DIRECTORIES ${LIBSVM_INCLUDE_DIR})
set_source_files_properties(io/datasets/times.cpp PROPERTIES COMPILE_DEFINITIONS ONLY_C_LOCALE=1)
# oneTBB 2021's flow graph downcasts a task that it has just destroyed, in order to free it.
set_source_files_properties(run/graph.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)

# Plumbing, of which the programs link a copy. All else they reach through the public API.
file(GLOB base_sources CONFIGURE_DEPENDS base/*.cpp)
add_library(foldspan_base STATIC ${base_sources})
target_link_libraries(foldspan_base PUBLIC foldspan_internal PRIVATE PkgConfig::foldspan_sleef)
foldspan_unite(foldspan_base)
# See base/portable_math.cpp.
foreach(name acos asin cbrt cos erfc exp expm1 log log10 log1p pow sin sincos tgamma)
    target_link_options(foldspan_base INTERFACE LINKER:--wrap=${name})
endforeach()

# Tests and benchmarks link this archive, to reach what the shared library hides.
add_library(foldspan_engine STATIC ${sources} ${sealed_kernels})
target_link_libraries(foldspan_engine PUBLIC foldspan_base)
target_include_directories(foldspan_engine SYSTEM PRIVATE ${DATE_INCLUDE_DIR})
foldspan_unite(foldspan_engine)

add_library(foldspan SHARED $<TARGET_OBJECTS:foldspan_engine> ${sealed_kernels})
add_library(foldspan::foldspan ALIAS foldspan)
add_dependencies(foldspan foldspan_engine)
# Public structs grow with the minor version, and never with a patch.
set_target_properties(foldspan PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LINKER_LANGUAGE CXX)
target_link_libraries(foldspan PRIVATE foldspan_base)
target_compile_features(foldspan PUBLIC cxx_std_20)
target_include_directories(foldspan PUBLIC "$<BUILD_INTERFACE:${public_includes}>"
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
