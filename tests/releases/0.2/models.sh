#!/usr/bin/env bash
# Made the files here, from the project's root. Between them, the models hold every built-in operator.
set -euo pipefail
here=tests/releases/0.2

save() {
    local name=$1
    shift
    foldspan "$@" --level 0.8 --cpu-level baseline --save "$here/$name.json"
    foldspan predict "$here/$name.json" --new "$here/new_${name%_*}.csv" --predictions "$here/$name.csv"
    gzip -9nf "$here/$name.json"
}

head -n 4 tests/inputs/spectra_with_site.csv >$here/new_values.csv
sed -n '1,2p;45p;186p' data/tecator.csv | cut -d, -f 1-15 >$here/new_classes.csv
values=(tests/inputs/spectra_with_site.csv --target y --features 'site,1040..1080')
classes=(data/tecator.csv --target grade --features x_001..x_012 --group sample)

save values_pls run "${values[@]}" --folds 3 --repeats 2 --model 'log | snv | savgol(window=5) | scale | pls' \
    --model baseline
save values_ridge fit "${values[@]}" --model 'impute | msc | pca(components=3) | ridge' --method split
save values_baseline fit "${values[@]}" --model baseline --method jackknife+
save values_quantile fit "${values[@]}" --model 'boost(trees=3)' --method quantile
save values_cqr fit "${values[@]}" --model 'boost(trees=3)' --method cqr
save classes_plsda fit "${classes[@]}" --model 'select(k=8) | plsda(components=4,probability=true)'
save classes_forest fit "${classes[@]}" --model 'forest(trees=3,max_depth=3)' --method split
save classes_boost fit "${classes[@]}" --model 'boost(trees=2)' --method none
save classes_logistic fit "${classes[@]}" --where grade=lean,fatty --model 'logistic(c=100,threshold=0.3)' --method none
save classes_svm fit "${classes[@]}" --model 'svm(c=10,gamma=1)' --method none
save values_knn fit "${values[@]}" --model 'knn(k=3)' --method none
save values_baselines fit "${values[@]}" --method none \
    --model 'impute(method=interpolate) | asls | detrend(order=1) | emsc(order=0) | ridge(alpha=1)'
save values_peaks fit "${values[@]}" --model 'normalize | pqn | impute(method=knn) | ridge(alpha=1)' --method none
