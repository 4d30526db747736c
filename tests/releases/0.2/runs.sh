#!/usr/bin/env bash
# The command behind the checkpoint and the result. The tests repeat it with today's program, from the project's root.

study() {
    foldspan run tests/inputs/spectra.csv --target y --features 1000..1044 --folds 3 --train-scores --permutations 2 \
        --cpu-level baseline --explain --learning-curve --resamples 99 \
        --model '[snv,none] | pls(components=1..3)' --model 'knn(k=3)' "$@"
}

# Runs whose defaults have changed since.
touched() {
    local inputs=tests/inputs/faults
    case $1 in
        ids) set -- "$@" $inputs/replicates.csv --target class --model 'knn(k=1)' ;;
        units) set -- "$@" $inputs/units.csv --target class --model lda ;;
        grid) set -- "$@" $inputs/constant.csv --target y --model svm ;;
    esac
    foldspan run "${@:2}" --folds 3 --repeats 1 --cpu-level baseline
}

make_touched() {
    for name in ids units grid; do
        touched $name --checkpoint tests/releases/0.2/$name --json tests/releases/0.2/$name.json
    done
}

# Its folds followed each shuffle of the classes.
shuffled() {
    foldspan run data/tecator.csv --target grade --ignore fat --group sample --model 'plsda(components=4)' \
        --folds 5 --repeats 4 --permutations 5 --cpu-level baseline "$@"
}

make_shuffled() {
    shuffled --checkpoint tests/releases/0.2/shuffled --json tests/releases/0.2/shuffled.json
}

make_all() {
    local here=tests/releases/0.2
    study --repeats 2 --checkpoint $here/study --json $here/study.json
}

"$@"
