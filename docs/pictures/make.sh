#!/bin/bash
# Remakes the PNG files here. It needs foldspan, grade_meat and chromium on the PATH, and FOLDSPAN_DATA.
# They were taken with the fonts of Debian's fonts-liberation and fonts-sil-charis.
set -euo pipefail

project=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -s "$(realpath "$FOLDSPAN_DATA")"/*.csv "$scratch"
cd "$scratch"
ln -s "$project/data" .

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --hide-scrollbars --disable-lcd-text)
if [[ $EUID == 0 ]]; then
    flags+=(--no-sandbox)
fi

# top_of PAGE NAME HEIGHT
top_of() {
    chromium "${flags[@]}" --user-data-dir=profile --window-size="820,$3" \
        --screenshot="$project/docs/pictures/$2.png" "file://$scratch/$1" 2>/dev/null
}

# figure PAGE NAME HEIGHT WORDS: the first figure whose caption has these words.
figure() {
    WORDS=$4 perl -0777 -ne '
        print /^(.*?<\/style>)/s, "<style>body{padding-block:0}</style>";
        print +(grep { /\Q$ENV{WORDS}/ } /<figure>.*?<\/figure>/gs)[0] =~ s/<b>Figure \d+\.<\/b>//r' "$1" >figure.html
    top_of figure.html "$2" "$3"
}

run_page() { awk '/^```/ { inside = /sh$/; next } inside' "$project/docs/$1" | bash -e >/dev/null; }

foldspan run data/tecator.csv --target grade --ignore fat --group sample \
    --model 'PLS-DA=snv | plsda(components=1..15)' --model 'Ridge=ridge(alpha=1e-4)' --model 'Forest=forest(trees=50)' \
    --html report.html >/dev/null
top_of report.html report 782

run_page calibrating.md
figure fat.html predictions 790 'Predicted against measured'
figure fat.html importance 915 'Importance along the axis'
figure fat.html samples 480 'Scores come from'
figure fat.html learning 310 'only a part of its rows'

run_page deploying.md
figure selection.html confusion 255 'Confusion matrices'

cp "$project/bench/families.toml" .
foldspan study families.toml --html families.html >/dev/null
figure families.html ranks 255 'Mean ranks'
