# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=${INQUEST_BUILD:-build}

heading() {
    printf '\n== %s\n' "$*"
}

die() {
    echo "$0: $*" >&2
    exit 1
}

# Installs those of the given Debian packages that are missing.
need_packages() {
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

need_benchmark_programs() {
    need_packages libh2-java libxalan2-java librhino-java openjdk-17-source
}

# Other people's tools, against which the tests hold ours.
need_oracles() {
    need_packages chromium visualvm golang-go gdb
}

# Prints the home of JDK 8, 11, 17, 21 or 25. 17 is Debian's. The others come from conda-forge,
# unless a variable such as INQUEST_JDK21 names one.
jdk_home() {
    local given=INQUEST_JDK$1 prefix=${XDG_CACHE_HOME:-$HOME/.cache}/inquest/jdk$1
    if [[ ${!given:-} ]]; then
        echo "${!given}"
    elif (($1 == 17)); then
        echo "/usr/lib/jvm/java-17-openjdk-$(dpkg --print-architecture)"
    else
        [[ -x $prefix/bin/java ]] ||
            micromamba create -qy -p "$prefix" --override-channels -c conda-forge "openjdk=$1" >&2 ||
            die "cannot get JDK $1: install micromamba, or set $given"
        (($1 == 8)) && echo "$prefix" || echo "$prefix/lib/jvm"
    fi
}

# Sets INQUEST_JDK8 and so on, for the tests that try each JDK.
export_jdks() {
    local version home
    for version in 8 11 21 25; do
        home=$(jdk_home "$version")
        export "INQUEST_JDK$version=$home"
    done
}

# Runs ctest with the given options, then lists the cases that were skipped, which ctest hides.
run_tests() {
    ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
    sed -nE 's/^ok [0-9]+ (.*) # SKIP (.*)/Skipped \1: \2/p' "$build/Testing/Temporary/LastTest.log"
}
