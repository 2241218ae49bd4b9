# shellcheck shell=bash
# Unbound's source: the pinned release, and the series applied to it.

PATCHES=$ROOT/iterator-patches

unpack_unbound() {
    local tarball
    tarball=$(unbound_tarball "$UNBOUND_VERSION" "$UNBOUND_SHA256")
    tar -xzf "$tarball" -C "$PRISTINE" --strip-components=1 --no-same-owner
    # Always made anew by flex and bison, so that no stale copy can hide a patched grammar.
    rm "$PRISTINE"/util/{configlexer.c,configparser.c,configparser.h}
}

# Sets PRISTINE to the unpacked release in the cache.
need_pristine() {
    PRISTINE=$CACHE/unbound-$UNBOUND_VERSION-$(echo "$UNBOUND_VERSION:$UNBOUND_SHA256" | digest)
    once "$PRISTINE" unpack_unbound
}

# The numbers in the patches' names give their order.
series() {
    find "$PATCHES" -maxdepth 1 -name '*.patch' -printf '%f\n' | LC_ALL=C sort
}

# apply_patch TREE NAME [PATCH-OPTION...]
apply_patch() {
    patch -d "$1" -p1 --quiet --force --no-backup-if-mismatch "${@:3}" <"$PATCHES/$2"
}

# patched_copy TREE PATCH...: a fresh copy of the release with these patches.
patched_copy() {
    local tree=$1 name
    shift
    rm -rf "$tree"
    mkdir -p "${tree%/*}"
    cp -r "$PRISTINE" "$tree"
    rm "$tree/.complete"
    for name in "$@"; do
        apply_patch "$tree" "$name" || die "iterator-patches/$name does not apply"
    done
}

# sync_tree TREE PATCH...: touches only the files that differ, so that make rebuilds only those.
sync_tree() {
    local tree=$1 changed template
    shift
    patched_copy "$tree.scratch" "$@"
    changed=$(rsync --recursive --checksum --out-format=%n "$tree.scratch/" "$tree/")
    rm -rf "$tree.scratch"
    [[ -e $tree/config.status ]] || return 0
    for template in $changed; do
        [[ $template != *.in ]] || (cd "$tree" && ./config.status --quiet "${template%.in}")
    done
}
