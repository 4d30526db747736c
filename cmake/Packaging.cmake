include(CMakePackageConfigHelpers)

install(TARGETS foldspan EXPORT foldspan)
install(TARGETS foldspan_cli)
install(DIRECTORY include/foldspan ${PROJECT_BINARY_DIR}/include/foldspan TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs data licenses TYPE DOC USE_SOURCE_PERMISSIONS)

# Callers need none of our dependencies, so the exported targets are the whole package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/foldspan)
# They have a file of their own, since it includes every file whose name begins like its own.
install(EXPORT foldspan NAMESPACE foldspan:: FILE foldspan-targets.cmake DESTINATION ${package_folder})
# Not at the top of the build, which find_package() would take for an installation if its bin/ is on the PATH.
set(config ${PROJECT_BINARY_DIR}/package/foldspan-config)
file(WRITE ${config}.cmake "include(\${CMAKE_CURRENT_LIST_DIR}/foldspan-targets.cmake)\n")
write_basic_package_version_file(${config}-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${config}.cmake ${config}-version.cmake DESTINATION ${package_folder})

# Its paths start from its own place, so the prefix may be moved.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/foldspan.pc.in package/foldspan.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/foldspan.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "foldspan maintainers")
set(CPACK_PACKAGE_VENDOR "foldspan maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Cross-validation and the bootstrap with confidence intervals: a C++ library and a command line.")
set(CPACK_PACKAGE_FILE_NAME foldspan-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
# Packages leave out the component "mpi": foldspan-mpi has to be built against the cluster's own MPI.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} foldspan Unspecified /)
include(CPack)
