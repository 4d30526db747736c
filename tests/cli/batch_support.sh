# shellcheck shell=bash
# What the checks of batch jobs share. They run from the project's root, with the programs on the PATH.

set -euo pipefail
project=$PWD
data=$project/data/tecator.csv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Two results must be the same bytes up to "run", which comes last.
same_numbers() {
    grep -q '"models"' "$1" || fail "$1 is no result"
    cmp <(sed '/^ *"run":/,$d' "$1") <(sed '/^ *"run":/,$d' "$2") || fail "$1 and $2 differ outside run"
}

# The value of a whole-number key under "run".
run_fact() {
    sed -n '/^ *"run":/,$p' "$1" | grep -o "\"$2\": *[0-9]*" | grep -o '[0-9]*$'
}

# Runs a command until it succeeds, for at most a minute or $patience seconds.
await() {
    local deadline=$((SECONDS + ${patience:-60}))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain for: $*"
        sleep 0.02
    done
}

# Whether the journal in a folder has grown past its headers.
has_results() {
    [ -n "$(find "$1" -name '*.journal' -size +16k 2>/dev/null)" ]
}

# Open MPI as root, on too few cores, and on this machine alone.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_btl_vader_single_copy_mechanism=none PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export data
