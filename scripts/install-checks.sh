# shellcheck shell=bash disable=SC2154 # scripts/acceptance sets $build, $jdk and $scratch
# The checks of scripts/acceptance that take Inquest to other systems.
source scripts/debian.sh

need_root() {
    ((EUID == 0)) || die "this check makes a system in a directory, and needs root"
}

expect_leak() {
    jq -e '.suspects[0].stored_by.method == "library.Library.search"' >/dev/null ||
        die "the example's leak was not found $1"
}

compile_example() {
    "$jdk/bin/javac" -g -d "$1" examples/library/*.java
}

# Builds the tarball, and unpacks it in the given directory.
unpack_tarball() {
    scripts/package tarball >&2
    mkdir -p "$1"
    # shellcheck disable=SC2012 # the names are ours
    tar --extract --strip-components=1 --directory "$1" --file "$(ls -t "$build"/packages/*.tar.gz | head -1)"
}

check_install() {
    run_slow install verbless
}

# The root holds conda-forge's JDK and its glibc 2.28, and nothing of this machine's.
check_old_glibc() {
    local root=$scratch/old-glibc libraries=$scratch/tarball/lib/inquest inside trace
    need_root
    unpack_tarball "$scratch/tarball"
    micromamba create -qy -p "$root" --override-channels -c conda-forge \
        sysroot_linux-64=2.28 openjdk=21
    ln -s x86_64-conda-linux-gnu/sysroot/lib64 "$root/lib64"
    mkdir -p "$root"/{etc,proc,tmp}
    compile_example "$root/example"
    inside=(unshare --mount --pid --fork --mount-proc --root "$root")
    "${inside[@]}" /lib64/libc.so.6 | grep 'release version 2\.28\.' || die "that is not glibc 2.28"

    cp "$libraries/libinquest-agent.so" "$root"
    "${inside[@]}" /lib/jvm/bin/java -agentpath:/libinquest-agent.so=strict,verify,output=/alone.inq \
        -cp /example library.Library
    cp "$libraries/libinquest-launch.so" "$root"
    echo /libinquest-launch.so >"$root/etc/ld.so.preload"
    INQUEST_AGENT=/libinquest-agent.so=strict,verify,output=/launched.inq \
        "${inside[@]}" /lib/jvm/bin/java -cp /example library.Library
    for trace in "$root"/{alone,launched}.inq; do
        expect_exact "$trace"
        "$build/inquest" leaks --json "$trace" | expect_leak "in $trace"
    done
}

aarch64_tests=(asmdiff_files classfile crash_log crash_verdict export export_heap hprof_reading
    import import_files input instruction jit_class_path jit_findings jit_format leaks lint
    lint_instructions lint_shapes report snapshot summary text_export text_round_trip threads trace
    verbless verify why)

check_aarch64() {
    local cross=$build-aarch64 trace=$scratch/arm.inq verb
    scripts/build-aarch64 installable test-programs "${aarch64_tests[@]/%/_test}"
    INQUEST_BUILD=$cross scripts/emulate-aarch64 bash -c 'source scripts/common.sh; run_tests "$@"' - \
        -R "^($(IFS='|' && echo "${aarch64_tests[*]}"))_test\$"

    heading "The agent, in an emulated JVM"
    unpack_packages "$aarch64_root-jdk" arm64 openjdk-17-jre-headless
    compile_example "$scratch/example"
    qemu-aarch64 -L "$aarch64_root-jdk" "$aarch64_root-jdk/usr/lib/jvm/java-17-openjdk-arm64/bin/java" \
        "-agentpath:$(realpath "$cross")/libinquest-agent.so=strict,verify,output=$trace" \
        -cp "$scratch/example" library.Library
    expect_exact "$trace"
    "$build/inquest" leaks --json "$trace" | expect_leak "on aarch64"
    for verb in verify summary leaks heap; do
        cmp <("$build/inquest" "$verb" --json "$trace") \
            <(scripts/emulate-aarch64 "$cross/inquest" "$verb" --json "$trace") ||
            die "$verb says something else on aarch64"
    done
}

# A minimal Debian, whose apt has this machine's sources and settings.
bootstrap() {
    local root=$1 mirror proxy=${http_proxy:-}
    need_packages debootstrap
    mirror=$(debian_mirror)
    eval "$(apt-config shell proxy Acquire::http::Proxy)"
    env ${proxy:+"http_proxy=$proxy"} unshare --mount --propagation private \
        debootstrap --variant=minbase "$release" "$root" "$mirror" | tail -1
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u |
        grep " $release" >"$root/etc/apt/sources.list"
    apt-config dump | sed -nE '/^Acquire::(Check-|https?::|Retries)/p' >"$root/etc/apt/apt.conf.d/host"
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d" # no services
    cp /etc/hosts "$root/etc"
    scripts/enter "$root" apt-get update -qq
    scripts/enter "$root" useradd --create-home --shell /bin/bash reader
}

install_in() {
    scripts/enter "$1" apt-get install -qq --no-install-recommends "${@:2}" >/dev/null
}

as_reader() {
    scripts/enter "$1" runuser --login reader --command "set -euo pipefail; $2"
}

# In a system that has seen neither the checkout nor a compiler, nor LLVM or gdb.
try_packages() {
    local root=$1 record='inquest record -f --verify -- java -cp /srv/example library.Library >&2'
    compile_example "$root/srv/example"
    "$build/inquest" record -o "$root/srv/elsewhere.inq" -- \
        "$jdk/bin/java" -cp "$root/srv/example" library.Library
    chmod -R a+rX "$root/srv"

    heading "The tarball, with only the base system's libraries"
    as_reader "$root" 'mkdir "my tools"; tar -xf /srv/inquest-*.tar.gz -C "my tools" --strip-components=1
        "my tools/bin/inquest" leaks --json /srv/elsewhere.inq' | expect_leak "by the tarball"

    heading "The .deb, with only what it depends on"
    install_in "$root" "/srv/$(basename "$root"/srv/inquest_*.deb)"
    as_reader "$root" 'inquest leaks --json /srv/elsewhere.inq' | expect_leak "by the .deb"
    as_reader "$root" '! inquest asmdiff /bin/true /bin/false 2>&1' | grep 'install libllvm' ||
        die "asmdiff does not say that it needs LLVM"
    install_in "$root" openjdk-17-jre-headless
    as_reader "$root" "$record; inquest verify app.inq >&2; inquest leaks --json app.inq" |
        expect_leak "in the .deb's recording"

    heading "The tarball's own agent"
    scripts/enter "$root" dpkg --purge inquest
    as_reader "$root" "PATH=~/my\\ tools/bin:\$PATH; $record; inquest leaks --json app.inq" |
        expect_leak "in the tarball's recording"
}

# Checks what is committed. FRESH_TESTS is a pattern that picks some of the tests.
check_fresh() {
    local builder=$scratch/builder bare=$scratch/bare
    need_root
    bootstrap "$builder"
    cp -a "$builder" "$bare"
    install_in "$builder" git sudo
    echo 'reader ALL=(ALL) NOPASSWD: ALL' >"$builder/etc/sudoers.d/reader"
    git init --quiet --bare --initial-branch=main "$builder/srv/inquest.git"
    git push --quiet "$builder/srv/inquest.git" HEAD:refs/heads/main
    scripts/enter "$builder" chown -R reader /srv/inquest.git

    heading "From a clone, as a user who may sudo"
    as_reader "$builder" "git clone --quiet file:///srv/inquest.git; cd inquest
        scripts/demo; scripts/test -R $(printf %q "${FRESH_TESTS:-.}"); scripts/package"
    install_in "$builder" lintian
    as_reader "$builder" 'lintian --fail-on error,warning inquest/build/packages/inquest_*.deb'
    cp "$builder"/home/reader/inquest/build/packages/* "$bare/srv"
    rm -rf --one-file-system "$builder"
    try_packages "$bare"
}
