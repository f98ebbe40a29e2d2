# shellcheck shell=bash
# The Debian packages that a build needs, here or for another CPU.

release=bookworm
# shellcheck disable=SC2034 # for those that source this
aarch64_root=${XDG_CACHE_HOME:-$HOME/.cache}/inquest/sysroot-arm64
library_packages=(libc6-dev libglib2.0-dev libzstd-dev libjansson-dev libxxhash-dev libarchive-dev
    libdw-dev libiberty-dev zlib1g-dev libllvm14)

need_build_packages() {
    need_packages cmake make gcc pkg-config libjs-chart.js openjdk-17-jdk-headless \
        "${library_packages[@]}"
}

# Where this machine gets its own packages.
debian_mirror() {
    # shellcheck disable=SC2016 # apt expands this
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $release" | sort -u |
        grep -m 1 . || die "apt has no source for Debian $release: add one, and run apt-get update"
}

# Unpacks a source package as the given directory. This machine's own apt is left as it is.
unpack_sources() {
    local package=$1 directory=$2 state=$2.apt
    local apt=(apt-get -qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
        -o "APT::Sandbox::User=$(id -un)")
    need_packages dpkg-dev
    mkdir -p "$state"/lists/partial
    echo "deb-src $(debian_mirror) $release main" >"$state/sources.list"
    "${apt[@]}" update
    (cd "$state" && "${apt[@]}" source --download-only "$package" &&
        dpkg-source --no-check --extract ./*.dsc "$directory")
}

# Unpacks packages of an architecture, with all that they need, in a directory. Nothing of theirs
# runs, and this machine's own apt and dpkg are left as they are.
unpack_packages() {
    local root=$1 architecture=$2 state=$1/.apt mirror package link
    shift 2
    [[ $(cat "$state/unpacked" 2>/dev/null) != "$*" ]] || return 0
    mirror=$(debian_mirror)
    mkdir -p "$state"/{lists,archives}/partial
    echo "deb $mirror $release main" >"$state/sources.list"
    cat >"$state/apt.conf" <<END
#clear APT::Architectures;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
APT { Architecture "$architecture"; Architectures { "$architecture"; }; Sandbox::User "$(id -un)"; };
Dir { State "$state"; State::status "/dev/null"; Cache "$state"; };
Dir::Etc { sourcelist "$state/sources.list"; sourceparts "-"; };
END
    apt-get -c "$state/apt.conf" update -qq
    apt-get -c "$state/apt.conf" install -qq --download-only --no-install-recommends "$@"
    for package in "$state"/archives/*.deb; do
        dpkg-deb --extract "$package" "$root"
        rm "$package"
    done
    find "$root" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$root$(readlink "$link")" "$link"
    done
    echo "$*" >"$state/unpacked"
}
