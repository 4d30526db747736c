# Built here as well, so that the warnings and the linters cover it.
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples/embed embed)
add_test(NAME embed COMMAND embed)

# A sanitized library cannot be loaded by the plain programs that these tests build.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    foreach(check installed subproject)
        foldspan_add_test(package_${check} tests/package/${check}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    endforeach()
endif()
