#!/bin/bash
# Kills one run KILLS times with SIGKILL, at random moments, and checks that it ends with the bytes of an
# undisturbed run. Usage: tests/cli/kill_check.sh [KILLS [SEED]]
# shellcheck source=tests/cli/batch_support.sh
source "$(dirname "$0")/batch_support.sh"

kills=${1:-200}
RANDOM=${2:-1}
command=(foldspan run "$data" --target fat --group sample --ignore grade --threads 2
    --model 'pls(components=8)' --model 'forest(trees=4)' --model 'ridge(alpha=0.001)' --model 'snv | knn'
    --model 'pca(components=6) | enet(alpha=0.01)' --model 'svm(c=9,gamma=0.1)' --explain
    --folds 5 --repeats 8 --permutations $((2 + kills / 4)) --train-scores)

start=${EPOCHREALTIME//[.,]/}
"${command[@]}" --json whole.json --predictions whole.csv >/dev/null 2>&1
microseconds=$((${EPOCHREALTIME//[.,]/} - start))

finish_and_compare() {
    "${command[@]}" --checkpoint saved --json killed.json --predictions killed.csv >/dev/null 2>log
    same_numbers whole.json killed.json
    cmp whole.csv killed.csv || fail "the predictions differ"
    ! grep damaged log || fail "a kill damaged the journal"
    finished=$((finished + 1))
    rm -r saved killed.*
}

# Each life lasts up to a few times its fair share of the whole run, so that the kills fall all over it.
longest=$((30000 + 4 * microseconds / kills))
landed=0
finished=0
while ((landed < kills)); do
    "${command[@]}" --checkpoint saved --json killed.json --predictions killed.csv >/dev/null 2>&1 &
    life=$((longest * RANDOM / 32768))
    sleep "$((life / 1000000)).$(printf %06d $((life % 1000000)))"
    kill -KILL $! 2>/dev/null || true
    status=0
    wait $! 2>/dev/null || status=$?
    [ ! -e killed.json ] || same_numbers whole.json killed.json
    [ ! -e killed.csv ] || cmp whole.csv killed.csv
    case $status in
        137) landed=$((landed + 1)) ;;
        0) finish_and_compare ;;
        *) fail "exit status $status" ;;
    esac
done
finish_and_compare
echo "$landed kills over $finished runs: the same bytes each time"
