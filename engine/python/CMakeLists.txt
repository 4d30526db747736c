find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS ${sources})
foldspan_unite(_native)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/engine)
target_link_libraries(_native PRIVATE foldspan foldspan_base)
# Its own sources are not ours to lint.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(nanobind-static PRIVATE -w)
nanobind_add_stub(_native_stub MODULE _native OUTPUT _native.pyi PYTHON_PATH $<TARGET_FILE_DIR:_native> DEPENDS _native)

# The package has the layout of a prefix, so the program finds the library as it does elsewhere.
add_custom_target(foldspan_python DEPENDS _native_stub foldspan_cli)
set(part COMPONENT python EXCLUDE_FROM_ALL)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})
install(TARGETS _native DESTINATION foldspan ${part})
install(TARGETS foldspan LIBRARY DESTINATION foldspan/${CMAKE_INSTALL_LIBDIR} ${part} NAMELINK_SKIP)
install(TARGETS foldspan_cli DESTINATION foldspan/bin ${part})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_native.pyi DESTINATION foldspan ${part})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/licenses DESTINATION foldspan ${part})
if(NOT SKBUILD)
    install(DIRECTORY foldspan DESTINATION . ${part} PATTERN __pycache__ EXCLUDE)
endif()
