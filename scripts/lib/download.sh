# shellcheck shell=bash
# Pinned downloads. Each comes from $PQ5_OFFLINE, the cache or the network, and is checked.

DOWNLOADS=$CACHE/downloads

# check_hash FILE SHA256 [ORIGIN]
check_hash() {
    local found
    found=$(sha256sum <"$1" | cut -d' ' -f1)
    [[ $found == "$2" ]] || die "wrong SHA-256 for ${3:-$1}: expected $2, found $found"
}

# find_local SHA256 NAME...: prints the path of a checked copy, or nothing if there is none.
find_local() {
    local hash=$1 folder name
    shift
    for folder in ${PQ5_OFFLINE:+"$PQ5_OFFLINE"} "$DOWNLOADS"; do
        for name in "$@"; do
            if [[ -f $folder/$name ]]; then
                check_hash "$folder/$name" "$hash"
                echo "$folder/$name"
                return
            fi
        done
    done
    [[ -z ${PQ5_OFFLINE:-} ]] || die "$1 is not in the offline folder $PQ5_OFFLINE"
}

# keep_download FILE SHA256: moves FILE into the cache if its hash is right; prints its new path.
keep_download() {
    check_hash "$1" "$2" "the download of ${1##*/}"
    mkdir -p "$DOWNLOADS"
    mv "$1" "$DOWNLOADS/"
    echo "$DOWNLOADS/${1##*/}"
}

# The label and the address of each source that apt uses on this machine.
debian_mirrors() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(LABEL) $(REPO_URI)' | sort -u
}

# Source lines for Debian's newer suite, on the mirrors that this machine uses.
debian_sources() {
    local label uri
    debian_mirrors | while read -r label uri; do
        # The tarball is checked against its pin, so the index needs no key of the newer suite.
        case $label in
        Debian) echo "deb-src [trusted=yes] $uri $UNBOUND_DEBIAN_SUITE main" ;;
        Debian-Security) echo "deb-src [trusted=yes] $uri $UNBOUND_DEBIAN_SUITE-security main" ;;
        esac
    done
}

# unbound_from_debian VERSION: downloads into $SCRATCH, leaving the machine's apt state alone.
unbound_from_debian() (
    local version apt=(
        -o "Dir::Etc::SourceList=$SCRATCH/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$SCRATCH/lists" -o "Dir::Cache=$SCRATCH/apt"
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3
    )
    cd "$SCRATCH" && mkdir -p lists/partial apt && debian_sources >sources.list || exit
    apt-get "${apt[@]}" -q update
    version=$(apt-cache "${apt[@]}" showsrc unbound | sed -n "s/^Version: \($1-.*\)/\1/p" | head -n 1)
    [[ $version ]] && apt-get "${apt[@]}" -q source --download-only "unbound=$version"
)

# unbound_tarball VERSION SHA256: prints the path of the checked tarball.
unbound_tarball() {
    local name=unbound_$1.orig.tar.gz found
    found=$(find_local "$2" "$name" "unbound-$1.tar.gz")
    if [[ ! $found ]]; then
        say "downloading $name"
        if ! {
            unbound_from_debian "$1" ||
                curl -fsSL --retry 2 -o "$SCRATCH/$name" "$UNBOUND_UPSTREAM/unbound-$1.tar.gz"
        } >"$SCRATCH/log" 2>&1; then
            tail -n 8 "$SCRATCH/log" >&2
            die "could not download $name from the Debian mirror or from $UNBOUND_UPSTREAM"
        fi
        found=$(keep_download "$SCRATCH/$name" "$2")
    fi
    echo "$found"
}

# crate_from_cargo CRATE VERSION FILE: downloads it into $SCRATCH. Nothing in it is run.
crate_from_cargo() (
    cd "$SCRATCH" || exit
    # rustup keeps its toolchains in the account's home, which $HOME need not be.
    [[ -d $HOME/.rustup ]] || export RUSTUP_HOME=${RUSTUP_HOME:-$ACCOUNT_HOME/.rustup}
    cat >Cargo.toml <<END
[package]
name = "download"
version = "0.0.0"
[lib]
path = "Cargo.toml"
[workspace]
[dependencies]
$1 = { version = "=$2", default-features = false }
END
    cargo fetch || exit
    cp "$(find "${CARGO_HOME:-$HOME/.cargo}/registry/cache" -name "$3" -print -quit)" .
)

need_cargo() {
    command -v cargo >/dev/null && return
    # Debian 12's plain cargo needs git's host for its index.
    if [[ $(apt-cache show cargo-web 2>/dev/null) ]]; then
        need_packages cargo-web
    else
        need_packages cargo
    fi
}

# unpack_crate CRATE VERSION FILE SHA256: puts the checked contents in $SCRATCH.
unpack_crate() {
    local found
    found=$(find_local "$4" "$3")
    if [[ ! $found ]]; then
        say "downloading $3"
        need_cargo
        if ! crate_from_cargo "$1" "$2" "$3" >"$SCRATCH/log" 2>&1; then
            tail -n 8 "$SCRATCH/log" >&2
            die "could not download $3 with cargo; PQ5_OFFLINE can name a folder that has it"
        fi
        found=$(keep_download "$SCRATCH/$3" "$4")
    fi
    tar -xzf "$found" -C "$SCRATCH" --strip-components=1 --no-same-owner
}

unpack_liboqs() {
    unpack_crate oqs-sys "$LIBOQS_CRATE_VERSION" \
        "oqs-sys-$LIBOQS_CRATE_VERSION+liboqs-$LIBOQS_VERSION.crate" "$LIBOQS_CRATE_SHA256"
}
