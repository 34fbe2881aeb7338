#!/usr/bin/env bash
# Builds jglean for Windows, runs check.py on it under wine, and compares its answers with those on
# Linux. Takes the names of some checks, or runs all. It is too slow to be a part of .ci/run.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../../.ci/tools.sh"

maven_version=3.9.16
target=x86_64-pc-windows-gnu
windows=$TOOLS/windows
# In one folder with the build for Linux, each would make the other compile again.
built=${CARGO_TARGET_DIR:-$PWD/target}/windows
mkdir -p "$windows"

apt_install /usr/lib/wine/wine64 wine64
apt_install wine wine
apt_install x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
apt_install locale-gen locales
conda_install python-processes python python=3.12 psutil
conda_install gradle gradle gradle=9.3.1
unpack() { # FOLDER PLATFORM PACKAGE
  [[ -d $windows/$1/conda-meta ]] || micromamba create --quiet --yes --prefix "$windows/$1" --no-deps \
    --platform "$2" --channel conda-forge "$3"
}
unpack jdk win-64 openjdk=17
unpack rust-src linux-64 "rust-src=$(rustc --version | cut -d' ' -f2)"
# Debian's Maven has no mvn.cmd.
if [[ ! -d $windows/apache-maven-$maven_version ]]; then
  mvn --quiet --batch-mode dependency:copy -DoutputDirectory="$windows" \
    -Dartifact="org.apache.maven:apache-maven:$maven_version:tar.gz:bin"
  tar -xf "$windows/apache-maven-$maven_version-bin.tar.gz" -C "$windows"
fi
# Wine takes its code page from the locale.
for locale in en_US ru_RU; do
  [[ -d $windows/$locale.UTF-8 ]] || localedef -i $locale -f UTF-8 "$windows/$locale.UTF-8"
done

# conda-forge has the sources of the standard library, but no build of it for this target.
RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$windows/rust-src/lib/rustlib/src/rust/library \
  CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS=-Clink-self-contained=no \
  cargo build --locked -Zbuild-std=std,panic_unwind --target $target --target-dir "$built"

# The user's name is part of the paths of the cache and of every temporary folder.
unset LC_ALL LC_CTYPE
export USER="Иван O'Neil" WINEPREFIX=$windows/prefix LOCPATH=$windows LANG=en_US.UTF-8
export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe=d'
if [[ ! -d $WINEPREFIX ]]; then
  wine winecfg -v win10
  x86_64-w64-mingw32-gcc -shared tests/windows/random.c -ladvapi32 \
    -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
  mkdir -p ~/.m2
  ln -s ~/.m2 "$WINEPREFIX/drive_c/users/$USER/.m2"
fi

PATH=$windows/apache-maven-$maven_version/bin:$PATH:$TOOLS/gradle/bin \
  "$TOOLS/python-processes/bin/python" tests/windows/check.py "$JGLEAN" "$@" \
  --wine "$built/$target/debug/jglean.exe" "$windows/jdk/Library/lib/jvm"
