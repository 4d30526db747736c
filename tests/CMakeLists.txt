find_package(doctest REQUIRED)

# Optimising test code costs more time than it saves.
add_compile_options(-O0)

# Runs from the project's root. A test that could not check everything ends with status 77, and shows as skipped.
function(foldspan_add_test name)
    add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Stands in for a test that cannot be built without some tool.
function(foldspan_add_missing_test name tool)
    foldspan_add_test(${name} tests/support/missing "${tool} was not found when the tests were built")
endfunction()

# A program of doctest cases.
function(foldspan_add_suite name)
    add_executable(test_${name} ${ARGN})
    target_link_libraries(test_${name} PRIVATE test_support)
    foldspan_unite(test_${name})
    foldspan_add_test(${name} test_${name})
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC foldspan_engine doctest::doctest)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
foldspan_unite(test_support)
# It holds doctest itself, which must be asked for before any other source reads that header.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# One program for each folder of the engine.
foreach(area base kernels data resample metrics models spec inference run study io report cli)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${area}/*_test.cpp)
    foldspan_add_suite(${area} ${sources})
endforeach()
add_dependencies(test_cli foldspan_cli)

# Tests that need more than a program: plug-ins, MPI, an emulator, a browser.
file(GLOB suites CONFIGURE_DEPENDS */*.cmake)
foreach(suite IN LISTS suites)
    include(${suite})
endforeach()

# The longest start first, so that no core idles at the end.
foreach(long IN ITEMS mpi models docs)
    if(TEST ${long})
        set_tests_properties(${long} PROPERTIES COST 1000)
    endif()
endforeach()
