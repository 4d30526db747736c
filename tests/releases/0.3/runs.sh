#!/usr/bin/env bash
# The commands behind the files here. The tests repeat them with today's program, from the project's root.
set -euo pipefail
here=tests/releases/0.3

run() {
    local name=$1
    shift
    case $name in
        risks)
            set -- "$@" data/cohort.csv --target event --where site=A,B --ignore site --weights weight \
                --covariates age,sex --by sex --model 'logistic(c=[0.1,1])' --model 'knn(k=5)' --metric brier
            ;;
        targets)
            set -- "$@" data/cohort.csv --targets m3,age --features m1,m2,sex --where site=A --weights weight \
                --model 'ridge(alpha=[1,10])' --permutations 2
            ;;
        many)
            set -- "$@" data/tecator.csv --targets x_001..x_021 --features x_091..x_100 --group sample \
                --model 'pls(components=2)' --permutations 2
            ;;
        trees)
            set -- "$@" data/cohort.csv --target event --weights weight --model 'boost(trees=3,leaves=4)'
            ;;
    esac
    foldspan run --folds 3 --interval adaptive --cpu-level baseline "$@"
}

make_all() {
    head -n 4 data/cohort.csv >$here/new.csv
    for name in risks targets many trees; do
        local model=$here/${name}_model.json
        if [[ $name == many ]]; then
            run $name --repeats 2 --checkpoint $here/$name --json $here/$name.json
            continue
        fi
        run $name --repeats 2 --checkpoint $here/$name --json $here/$name.json --save "$model" --method split
        foldspan predict "$model" --new $here/new.csv --predictions $here/$name.csv
        gzip -9nf "$model"
    done
}

"$@"
