#!/usr/bin/env bash
# Usage: tools/dist.sh VERSION OS/ARCH...
# Writes an archive for each target, and their checksums, in dist/ or $DIST.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1
shift
out=${DIST:-dist}
mkdir -p "$out"
rm -f "$out"/mcpotel_*
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

for target; do
  name=mcpotel_${version#v}_${target/\//_}
  GOOS=${target%/*} GOARCH=${target#*/} CGO_ENABLED=0 go build -trimpath -o "$stage/$name/" \
    -ldflags "-s -w -X github.com/mcpotel/mcpotel/internal/base/version.stamped=$version" ./cmd/...
  cp -R LICENSE README.md CONTRIBUTING.md config deploy docs "$stage/$name/"
  if [[ $target = windows/* ]]; then
    (cd "$stage" && zip -qr - "$name") >"$out/$name.zip"
  else
    tar -czf "$out/$name.tar.gz" -C "$stage" "$name"
  fi
done
cd "$out"
if command -v sha256sum >/dev/null; then sha256sum mcpotel_*; else shasum -a 256 mcpotel_*; fi | tee checksums.txt
