find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)

# The programs find the library beside them, wherever the prefix is moved.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(PREPEND CMAKE_INSTALL_RPATH $ORIGIN/${bin_to_lib})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(foldspan_commands STATIC ${sources})
target_link_libraries(foldspan_commands PUBLIC foldspan foldspan_base PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)
# The work is all in the library; optimising this code would only lengthen the build.
target_compile_options(foldspan_commands PRIVATE -O0)
foldspan_unite(foldspan_commands)

add_executable(foldspan_cli main.cpp)
set_target_properties(foldspan_cli PROPERTIES OUTPUT_NAME foldspan)
target_link_libraries(foldspan_cli PRIVATE foldspan_commands)

add_subdirectory(mpi)
