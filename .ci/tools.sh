# Sourced by `run` and by each suite: finds or installs the JDKs and Maven, and builds jglean.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export TOOLS=${TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/jglean-ci}
export JGLEAN=${CARGO_TARGET_DIR:-$PWD/target}/debug/jglean
mkdir -p "$TOOLS"
# These JVMs end before the optimising compiler would pay.
quick_start='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
export MAVEN_OPTS="${MAVEN_OPTS:-} $quick_start"
export GRADLE_OPTS="${GRADLE_OPTS:-} $quick_start \"-Dorg.gradle.jvmargs=$quick_start\""

conda_install() { # FOLDER PROGRAM PACKAGE...
  [[ -x $TOOLS/$1/bin/$2 ]] ||
    micromamba create --quiet --yes --prefix "$TOOLS/$1" --channel conda-forge "${@:3}" >&2
}

apt_install() { # PROGRAM PACKAGE
  command -v "$1" >/dev/null && return
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$2" >/dev/null
}

# Copies Maven artifacts into a folder under $TOOLS/jars.
jars() { # FOLDER COORDINATES...
  local folder=$TOOLS/jars/$1 artifact name version
  for artifact in "${@:2}"; do
    IFS=: read -r _ name version <<<"$artifact"
    [[ -f $folder/$name-$version.jar ]] ||
      mvn --quiet --batch-mode dependency:copy -Dartifact="$artifact" -DoutputDirectory="$folder"
  done
}

# A suite calls this when it has all that it needs.
installed() {
  [[ -z ${INSTALL_ONLY:-} ]] || exit 0
}

# Prints the home of a JDK: the system's if it has that version, else one from conda-forge.
jdk() {
  local home
  for home in /usr/lib/jvm/*-"$1"-*jdk*; do
    if [[ -x $home/bin/javac ]]; then
      echo "$home"
      return
    fi
  done
  conda_install "jdk$1" javac "openjdk=$1"
  echo "$TOOLS/jdk$1"
}

JDK8=$(jdk 8)
JDK17=$(jdk 17)
JDK25=$(jdk 25)
export JDK8 JDK17 JDK25 PATH=$JDK17/bin:$PATH
apt_install mvn maven
jars junit4 junit:junit:4.13.2 org.hamcrest:hamcrest-core:1.3
export JUNIT_CLASSPATH=$TOOLS/jars/junit4/junit-4.13.2.jar:$TOOLS/jars/junit4/hamcrest-core-1.3.jar
[[ -n ${INSTALL_ONLY:-} ]] || cargo build --locked --quiet
