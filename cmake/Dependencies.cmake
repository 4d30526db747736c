find_package(TBB REQUIRED)
# Asking for 3.4 would reject Eigen 5.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(xtensor REQUIRED)
find_package(xsimd REQUIRED)
find_package(Boost REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_package(pugixml REQUIRED)

# Debian's xxHash has no CMake package, and its libzip's demands the zip programs.
find_package(PkgConfig REQUIRED)
pkg_check_modules(foldspan_xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(foldspan_zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(foldspan_utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(foldspan_sleef REQUIRED IMPORTED_TARGET sleef)

# Only the header of Hinnant's date is used, and its CMake package would bring in the time zones.
find_path(DATE_INCLUDE_DIR date/date.h REQUIRED)

# LIBSVM has no package file. Its structs change between versions, so the header must be the one beside the library.
find_library(LIBSVM_LIBRARY svm REQUIRED)
cmake_path(GET LIBSVM_LIBRARY PARENT_PATH libsvm_folder)
find_path(LIBSVM_INCLUDE_DIR svm.h HINTS ${libsvm_folder}/../include PATH_SUFFIXES libsvm REQUIRED)
add_library(libsvm UNKNOWN IMPORTED)
set_target_properties(libsvm PROPERTIES IMPORTED_LOCATION ${LIBSVM_LIBRARY})
