#!/usr/bin/env bash
# Runs the tests of `make test`, and prints their statement coverage by area.
# "Own tests" counts only what a package's own tests reach. "All tests" counts what any test does.
set -euo pipefail
cd "$(dirname "$0")/.."
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

shipped=$(go list ./... | grep -vE '/cmd/|/internal/dev/|/metadata$' | paste -sd, -)
go test -coverprofile="$out/own" ./... >"$out/log" || { cat "$out/log"; exit 1; }
go test -coverprofile="$out/all" -coverpkg="$shipped" ./... >"$out/log" || { cat "$out/log"; exit 1; }

echo "| Area | Statements | Own tests | All tests |"
echo "| --- | --- | --- | --- |"
# A line of a profile is a block, its number of statements, and how often it ran.
awk '
  /^mode:|\/cmd\/|\/internal\/dev\/|\/metadata\// { next }
  {
    split($1, path, "/")
    area = path[4] == "internal" ? path[5] : path[4]
    if (!($1 in counted)) { counted[$1]; total[area] += $2; total["~total"] += $2 }
    if ($3 > 0 && !((tests, $1) in reached)) { reached[tests, $1]; ran[tests, area] += $2; ran[tests, "~total"] += $2 }
  }
  END {
    for (area in total)
      printf "| %s | %d | %.0f%% | %.0f%% |\n", area, total[area], 100 * ran["own", area] / total[area], 100 * ran["all", area] / total[area]
  }
' tests=own "$out/own" tests=all "$out/all" | LC_ALL=C sort | tr -d '~'
