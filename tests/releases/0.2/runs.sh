#!/usr/bin/env bash
# The command behind the checkpoint and the result. The tests repeat it with today's program, from the project's root.

study() {
    foldspan run tests/inputs/spectra.csv --target y --features 1000..1044 --folds 3 --train-scores --permutations 2 \
        --cpu-level baseline --explain --learning-curve --resamples 99 \
        --model '[snv,none] | pls(components=1..3)' --model 'knn(k=3)' "$@"
}

make_all() {
    local here=tests/releases/0.2
    study --repeats 2 --checkpoint $here/study --json $here/study.json
}

"$@"
