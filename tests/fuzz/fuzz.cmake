# tests/fuzz/run links these with libFuzzer. Here they are only compiled, so that they keep up with the code.
file(GLOB fuzz_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_library(fuzz_targets OBJECT ${fuzz_sources})
target_include_directories(fuzz_targets PRIVATE ${CMAKE_CURRENT_LIST_DIR}/..)
target_link_libraries(fuzz_targets PRIVATE foldspan_internal)
