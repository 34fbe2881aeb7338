#!/usr/bin/env bash
# Packs the jglean in a folder for this system: an archive, a VS Code extension, and their checksums.
#
#   .github/pack.sh target/release target/dist
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
built=$(cd "$1" && pwd)
mkdir -p "$2"
cd "$2"

platform=$(node --print 'process.platform + "-" + process.arch')
binary=$built/jglean
[[ $platform != win32-* ]] || binary+=.exe
version=$("$binary" --version)
name=jglean-${version#jglean }-$platform

mkdir "$name"
cp -R "$binary" "$repository"/{README.md,CHANGELOG.md,LICENSE,docs} "$name"
if [[ $platform == win32-* ]]; then
  archive=$name.zip
  7z a "$archive" "$name"
else
  archive=$name.tar.gz
  tar -czf "$archive" "$name"
fi
rm -r "$name"

(
  cd "$repository/editors/vscode"
  npm ci --no-audit --no-fund
  npm run package -- --binary "$binary"
)
cp "$repository/editors/vscode/jglean.vsix" "$name.vsix"

# Of the tools for this, only OpenSSL is on all three systems.
for file in "$archive" "$name.vsix"; do
  openssl dgst -sha256 -r "$file" | tr -d '\r' >"$file.sha256"
done
