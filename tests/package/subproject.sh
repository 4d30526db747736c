#!/usr/bin/env bash
# Takes foldspan in by add_subdirectory and by FetchContent, and checks that no flag, test or option comes with it.
# Only the caller is compiled, unless FOLDSPAN_FULL_SUBPROJECT is set: the engine would take minutes each time.
set -euo pipefail
source_dir=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset CFLAGS CXXFLAGS CPPFLAGS

check() {
    local build=$work/$1
    cmake -S "$source_dir/tests/package/parent" -B "$build" -G Ninja -DSOURCE="$source_dir" --log-level=WARNING "${@:2}"
    ctest --test-dir "$build" -N | grep 'Total Tests: 0'
    if grep '"command".*caller.cpp' "$build/compile_commands.json" | grep -E ' -([DWOfm]|isystem)'; then
        echo "A flag leaked into the caller." >&2
        exit 1
    fi
    if [[ -n ${FOLDSPAN_FULL_SUBPROJECT:-} ]]; then
        cmake --build "$build"
        "$build/caller"
    else
        (cd "$build" && ninja -t commands caller | grep -e '-c .*caller.cpp' | bash -e)
    fi
}

check subdirectory
if commit=$(git -C "$source_dir" rev-parse HEAD); then
    check fetched -DFROM_GIT="$commit"
else
    "$source_dir/tests/support/missing" "FetchContent needs a git checkout"
fi
