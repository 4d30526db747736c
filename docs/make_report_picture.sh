#!/bin/bash
# Remakes docs/report.png. Run it from the project's root, with foldspan and chromium on the PATH.
# The picture was taken with the fonts of Debian's fonts-liberation and fonts-sil-charis.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

foldspan run data/tecator.csv --target grade --ignore fat --group sample \
    --model 'PLS-DA=snv | plsda(components=1..15)' --model 'Ridge=ridge(alpha=1e-4)' --model 'Forest=forest(trees=50)' \
    --html "$scratch/report.html" >/dev/null

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --hide-scrollbars --disable-lcd-text)
if [[ $EUID == 0 ]]; then
    flags+=(--no-sandbox)
fi
chromium "${flags[@]}" --user-data-dir="$scratch/profile" --window-size=820,782 \
    --screenshot="$PWD/docs/report.png" "file://$scratch/report.html"
