#!/usr/bin/env bash
# Usage: tools/fuzz.sh TIME
# Runs every fuzz target for that long. `go test` runs only their seeds.
set -uo pipefail
cd "$(dirname "$0")/.."
status=0
while IFS=: read -r file target; do
  echo "== $file $target"
  go test "./$(dirname "$file")" -run '^$' -fuzz "^${target#func }\$" -fuzztime "$1" -fuzzminimizetime 5s </dev/null | tail -n 30 || status=1
done < <(git grep --untracked -o '^func Fuzz[A-Za-z]*' -- '*_test.go')
exit $status
