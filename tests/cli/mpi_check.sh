#!/bin/bash
# Checks foldspan-mpi on this machine, with 2 and 3 ranks.
# shellcheck source=tests/cli/batch_support.sh
source "$(dirname "$0")/batch_support.sh"

table=("$data" --target fat --group sample --ignore grade)
study=("${table[@]}" --model 'pls(components=8)' --model 'forest(trees=4)' --model 'ridge(alpha=[0.1,1])' --permutations 2)
full=("${study[@]}" --model 'snv | knn' --model 'pca(components=6) | enet(alpha=0.01)' --model 'svm(c=9,gamma=0.1)' --explain)
endless=("${table[@]}" --model 'forest(trees=4)' --bootstrap 1000000)

# Runs mpirun, which must end by itself and with this status.
expect() {
    local status=0
    timeout 120 mpirun "${@:2}" >out 2>log || status=$?
    [ "$status" -eq "$1" ] || fail "exit status $status, not $1, from mpirun ${*:2}: $(cat log)"
}

said_once() {
    [ "$(grep -c -- "$1" log)" -eq 1 ] || fail "'$1' should be said once: $(cat log)"
}

echo "the same bytes on 2 and 3 ranks"
foldspan run "${full[@]}" --bootstrap 60 --json one.json --predictions one.csv >/dev/null 2>&1
for ranks in 2 3; do
    expect 0 -n $ranks --bind-to none foldspan-mpi run "${full[@]}" --bootstrap 60 --json many.json --predictions many.csv
    same_numbers one.json many.json
    cmp one.csv many.csv
    [ "$(run_fact many.json ranks)" -eq $ranks ] || fail "the result does not count $ranks ranks"
    ! grep binding log || fail "unbound ranks drew a warning"
done

echo "explanations and learning curves too"
explained=("${table[@]}" --model 'pls(components=2..4)' --model 'forest(trees=2)' --folds 3 --repeats 2 --explain --learning-curve)
foldspan run "${explained[@]}" --json explained.json >/dev/null 2>&1
expect 0 -n 3 --bind-to none foldspan-mpi run "${explained[@]}" --json many.json
same_numbers explained.json many.json
grep -q '"selectivity_ratio"' many.json || fail "the result has no explanation"

echo "several targets, many targets and a scan"
for problems in '--targets x_001..x_004 --ignore grade' '--targets x_001..x_021 --ignore grade' '--target fat --ignore grade --scan 4'; do
    read -ra several <<<"$problems"
    several+=(--group sample --accept all --model 'ridge(alpha=[0.1,1])' --model 'pls(components=1..3)' --folds 3 --repeats 2 --permutations 3)
    foldspan run "$data" "${several[@]}" --json several.json >/dev/null 2>&1
    expect 0 -n 3 --bind-to none foldspan-mpi run "$data" "${several[@]}" --json many.json
    same_numbers several.json many.json
done

echo "a study, of which one data set fails"
cat >study.toml <<STUDY
file = "${table[0]}"
target = "fat"
ignore = "grade"
repeats = 2
models = { pls = "pls(components=3)", near = "knn(k=3)" }
data = [{ name = "rows" }, { name = "bad", folds = 1 }, { name = "groups", group = "sample" }]
STUDY
foldspan study study.toml --json alone.json >/dev/null 2>&1 || true
expect 1 -n 3 --bind-to none foldspan-mpi study study.toml --json many.json
without_runs() { jq 'del(.run, .results[].run)' "$1"; }
cmp <(without_runs alone.json) <(without_runs many.json)
[ "$(jq '.results[1].run.ranks' many.json)" -eq 3 ] || fail "the last data set did not run on 3 ranks"

echo "checkpoints pass between foldspan and foldspan-mpi"
foldspan run "${full[@]}" --bootstrap 20 --checkpoint saved >/dev/null 2>&1
expect 0 -n 3 foldspan-mpi run "${full[@]}" --bootstrap 60 --checkpoint saved --json many.json
same_numbers one.json many.json
[ "$(run_fact many.json splits_reused)" -eq 120 ] || fail "the stored replicates were not reused"
foldspan merge saved --json merged.json >/dev/null 2>&1
same_numbers one.json merged.json

if [ "$(nproc)" -gt 1 ]; then
    echo "a rank on one core draws a warning"
    core=$(taskset -cp $$ | grep -o '[0-9]*$')
    expect 0 -n 2 --bind-to none taskset -c "$core" foldspan-mpi run "${table[@]}" --model baseline
    grep -q 'binding leaves 2 of 2 ranks one core' log || fail "no warning: $(cat log)"
fi

echo "an error on any rank ends the job"
expect 2 -n 3 foldspan-mpi run "$data" --target nothing
said_once "'nothing'"
expect 2 -n 2 foldspan-mpi run "${endless[@]}" : -n 1 foldspan-mpi run absent.csv --target fat
said_once 'rank 2: .*absent.csv'
expect 2 -n 1 foldspan-mpi run "${endless[@]}" : -n 1 foldspan-mpi run "${endless[@]}" --seed 1
said_once 'seed (1, not 0)'
expect 1 -n 2 foldspan-mpi run "${endless[@]}" --predictions /dev/full
said_once 'No space left'

# The last rank notes its process number, so that it alone gets the signal.
# shellcheck disable=SC2016
noted=(sh -c 'echo $$ > pid; exec "$@"' sh)
for signal_and_status in USR1:3 KILL:137; do
    echo "SIG${signal_and_status%:*} to one rank ends the job"
    rm -rf saved
    rank=(foldspan-mpi run "${endless[@]}" --checkpoint saved)
    expect "${signal_and_status#*:}" -n 2 "${rank[@]}" : -n 1 "${noted[@]}" "${rank[@]}" &
    await has_results saved
    kill "-${signal_and_status%:*}" "$(cat pid)"
    wait $!
done
echo "passed"
