#!/usr/bin/env bash
# Unpacks the tarball away from the checkout, runs the main job, and builds the embedding example against it with
# flags that change Eigen's allocator.
set -euo pipefail
source_dir=$1
build_dir=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cpack --config "$build_dir/CPackConfig.cmake" -G TGZ -B "$work"
mkdir prefix
tar -xzf foldspan-*.tar.gz -C prefix --strip-components 1
env -i prefix/bin/foldspan run prefix/share/doc/foldspan/data/tecator.csv --target grade --ignore fat --group sample \
    --repeats 2 | grep accuracy

if grep -rhE '^#include <' prefix/include | grep -vE '<(foldspan/[a-z_]+\.hpp|[a-z_]+)>'; then
    echo "A public header includes more than the standard library." >&2
    exit 1
fi

mkdir caller
cat >caller/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(caller NONE)
set(PACKAGE_VERSION 7)
find_package(foldspan 0.1 REQUIRED PATHS ${FOLDER})
if(NOT PACKAGE_VERSION STREQUAL 7)
    message(FATAL_ERROR "find_package changed the caller's PACKAGE_VERSION.")
endif()
END
cmake -S caller -B caller/build -DFOLDER="$(find "$work/prefix" -path '*/cmake/foldspan')" --log-level=WARNING
version=$(prefix/bin/foldspan --version | cut -d ' ' -f 2)
library=$(find prefix -name libfoldspan.so)
readelf --dynamic "$library" | grep -F "soname: [libfoldspan.so.${version%.*}]"
grep -q 'Mozilla Public License' prefix/share/doc/foldspan/licenses/eigen.txt

cat >caller/main.cpp <<'END'
#include <foldspan/metric.hpp>
int main() { return foldspan::metric("RMSEP").name == "rmse" ? 0 : 1; }
END
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$library")/pkgconfig pkg-config --cflags --libs "foldspan = $version")
"${CXX:-c++}" -std=c++20 caller/main.cpp "${flags[@]}" -o caller/main
LD_LIBRARY_PATH=$(dirname "$library") caller/main

if nm --dynamic --undefined-only "$library" |
    grep -E ' (a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p)?|pow|cbrt|erfc?|[lt]gamma)f?(@|$)'; then
    echo "These may give other bits on another CPU. Add them to engine/base/portable_math.cpp." >&2
    exit 1
fi

embed() {
    echo "== embed with $*"
    rm -rf embed
    cmake -S "$source_dir/docs/examples/embed" -B embed -DCMAKE_PREFIX_PATH="$work/prefix" --log-level=WARNING "$@"
    cmake --build embed
    embed/embed
}

embed -DCMAKE_CXX_FLAGS=
embed -DCMAKE_CXX_FLAGS=-fsanitize=address
if prefix/bin/foldspan --version | grep -q avx2; then
    embed -DCMAKE_CXX_FLAGS=-march=x86-64-v3
else
    echo "This CPU cannot run x86-64-v3."
fi
# The system's clang links only against the system's standard library, not conda's.
if clang=$(command -v clang++-19 clang++ | head -n 1 | grep .) &&
    grep -q '^CMAKE_CXX_COMPILER:.*=/usr/bin/' "$build_dir/CMakeCache.txt"; then
    embed -DCMAKE_CXX_COMPILER="$clang"
else
    "$source_dir/tests/support/missing" "there is no clang for this toolchain"
fi
