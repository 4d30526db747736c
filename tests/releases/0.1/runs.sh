#!/usr/bin/env bash
# The commands behind the files here. The tests repeat them with today's program, from the project's root.

study() {
    foldspan run tests/inputs/spectra.csv --target y --folds 3 --train-scores --permutations 2 --cpu-level baseline \
        --model 'snv | pls(components=1..3)' --model 'forest(trees=5)' --model 'msc | ridge' "$@"
}

bootstrap() {
    foldspan run data/tecator.csv --target grade --features x_001..x_020 --group sample --cpu-level baseline \
        --model 'plsda(components=3,probability=true)' --model baseline "$@"
}

# Release 0.1 took the mass for a part of the spectrum.
with_mass() {
    foldspan run tests/inputs/spectra_with_mass.csv --target y --folds 3 --repeats 1 --cpu-level baseline \
        --model 'snv | pls(components=4)' --model 'ridge(alpha=1)' "$@"
}

# One group has a wrong label, and the two classes are about equally large.
wrong_label() {
    foldspan run tests/inputs/one_wrong_label.csv --target y --group sample --ignore day --folds 3 --repeats 1 \
        --permutations 3 --cpu-level baseline --model 'ridge(alpha=1)' --model baseline "$@"
}

# One checksum for the splits of each plan.
# The tests pass further flags.
# shellcheck disable=SC2120
splits() {
    local data plan
    for data in '--target grade --group sample' '--target grade' '--target fat --group sample' '--target fat'; do
        for plan in '--folds 5 --repeats 3' --leave-one-out '--holdout 0.2' '--bootstrap 5' '--forward 4 --gap 2'; do
            # shellcheck disable=SC2086
            echo "$data $plan: $(foldspan splits data/tecator.csv $data $plan --seed 7 "$@" | sha256sum)"
        done
    done
}

make_all() {
    local here=tests/releases/0.1
    study --repeats 2 --checkpoint $here/study --shard 0/2
    study --repeats 2 --checkpoint $here/study --shard 1/2
    foldspan merge $here/study --json $here/study.json
    bootstrap --bootstrap 3 --checkpoint $here/bootstrap --json $here/bootstrap.json
    with_mass --checkpoint $here/with_mass
    wrong_label --checkpoint $here/wrong_label
    splits >$here/splits.txt
    foldspan report $here/study.json --methods >$here/study_methods.txt
}

"$@"
