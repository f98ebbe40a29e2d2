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

# Builds bench/untuned.jar, which the tests do without: ecj, FOP, Groovy and Maven.
build_untuned_programs() {
    need_benchmark_programs
    need_packages ecj libfop-java groovy maven libmaven-{compiler,jar,resources}-plugin-java libsurefire-java
    scripts/build untuned
}

need_test_packages() {
    local packages=(
        chromium visualvm golang-go gdb binutils    # other people's tools, against which we hold ours
        openjdk-17-jre-zero libjacoco-java          # a VM that the agent must refuse, and a rival agent
        bash-completion man-db zsh                  # to try what is installed
        git g++ clang libclang-rt-dev ninja-build   # to bisect with
        {gcc,g++}-riscv64-linux-gnu libc6-dev-riscv64-cross qemu-user
        gcc-aarch64-linux-gnu libc6-dev-arm64-cross
        procps xz-utils zstd
    )
    need_benchmark_programs
    need_packages "${packages[@]}"
}

# Prints the home of conda-forge's JDK of this version, and of this build if one follows.
conda_jdk() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/inquest/jdk$1
    [[ -x $prefix/bin/java ]] ||
        micromamba create -qy -p "$prefix" --override-channels -c conda-forge "openjdk=$1${2:+=$2}" >&2 ||
        die "cannot get JDK $1: is micromamba installed?"
    [[ -d $prefix/lib/jvm ]] && echo "$prefix/lib/jvm" || echo "$prefix"
}

# Prints the home of JDK 8, 11, 17, 21 or 25. 17 is Debian's. The others come from conda-forge,
# unless a variable such as INQUEST_JDK21 names one.
jdk_home() {
    local given=INQUEST_JDK$1
    if [[ ${!given:-} ]]; then
        echo "${!given}"
    elif (($1 == 17)); then
        echo "/usr/lib/jvm/java-17-openjdk-$(dpkg --print-architecture)"
    else
        conda_jdk "$1"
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

# Two point releases from one compiler, for asmdiff.
export_jdk_pair() {
    INQUEST_JDK_BEFORE=${INQUEST_JDK_BEFORE:-$(conda_jdk 17.0.17)}
    INQUEST_JDK_AFTER=${INQUEST_JDK_AFTER:-$(conda_jdk 17.0.18 ha668962_0)}
    export INQUEST_JDK_BEFORE INQUEST_JDK_AFTER
}

# Runs ctest with the given options, then lists the cases that were skipped, which ctest hides.
run_tests() {
    ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
    sed -nE 's/^ok [0-9]+ (.*) # SKIP (.*)/Skipped \1: \2/p' "$build/Testing/Temporary/LastTest.log"
}
