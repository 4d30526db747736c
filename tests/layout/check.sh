#!/usr/bin/env bash
# Checks the rules of docs/architecture.md that the compiler cannot.
set -euo pipefail
cd engine
status=0

# refuse RULE LINES: fails the check if there are any lines.
refuse() {
    [[ -n $2 ]] || return 0
    printf '%s\n%s\n' "$1" "$2" >&2
    status=1
}

lines() { grep -rnE --include='*.?pp' "$@" || [[ $? == 1 ]]; }

allowed=
for folder in base kernels data resample metrics models spec inference run study io report request cli python; do
    [[ $folder != cli && $folder != python ]] || allowed=base\|request\|
    allowed+=$folder\|
    refuse "$folder/ may include only ${allowed%|}:" "$(lines '^#include "' "$folder" | grep -vE "\"(${allowed%|})/")"
    refuse "These headers declare nothing in the namespace of their folder:" \
        "$(grep -rLE --include='*.hpp' "^namespace foldspan::(inline )?$folder\b" "$folder")"
done
refuse "Only the public headers export names, and request/ for the front ends:" "$(lines FOLDSPAN_API . --exclude-dir=request)"
refuse "Parallel loops come from base/parallel.hpp:" "$(lines 'tbb::parallel_' . --exclude-dir=base)"
refuse "Only spec/ looks into an identity:" \
    "$(lines 'identity(\(\))?(\.(r?find|starts_with|ends_with|substr)| [=!]= ")' . --exclude-dir=spec)"
refuse "The library names options, and the command line spells them as flags:" \
    "$(lines '"([^"]*[ (])?--[a-z]' . --exclude-dir=cli --exclude=option_table.cpp --exclude=style.hpp)"
exit $status
