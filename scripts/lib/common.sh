# shellcheck shell=bash disable=SC2034
# Paths, messages, locks and stamps, shared by all scripts.

set -euo pipefail
shopt -s inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
BUILD=$ROOT/build
ACCOUNT_HOME=$(getent passwd "$(id -u)" | cut -d: -f6 || true)
export HOME=${HOME:-$ACCOUNT_HOME}
CACHE=$(realpath -m "${PQ5_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pq5}")
VECTORS=$(realpath -m "${PQ5_VECTORS:-$ROOT/../shared/vectors}")
JOBS=${PQ5_JOBS:-$(nproc)}
PATH=$PATH:/usr/sbin:/sbin

# shellcheck source=scripts/pins
. "$ROOT/scripts/pins"

say() {
    echo "${0##*/}: $*" >&2
}

die() {
    say "error: $*"
    exit 1
}

# Prints the comment at the top of the running script.
usage() {
    sed -n '2,/^$/s/^# \?//p' "$0"
}

digest() {
    sha256sum | cut -c1-16
}

# logged LOG COMMAND...: keeps the output in LOG, and shows its end on failure.
logged() {
    local log=$1
    shift
    "$@" >"$log" 2>&1 && return
    tail -n 30 "$log" >&2
    die "$1 failed; its output is in $log"
}

# once FOLDER COMMAND...: fills FOLDER unless that was done before. Checkouts share the cache, so
# this holds a lock. COMMAND gets an empty $SCRATCH folder, and a failure leaves neither behind.
once() {
    local folder=$1
    shift
    [[ -e $folder/.complete ]] && return
    mkdir -p "${folder%/*}"
    (
        flock 8
        [[ -e $folder/.complete ]] && exit
        SCRATCH=$folder.scratch
        trap 'rm -rf "$SCRATCH"; [[ -e $folder/.complete ]] || rm -rf "$folder"' EXIT
        rm -rf "$folder" "$SCRATCH"
        mkdir "$folder" "$SCRATCH"
        "$@"
        touch "$folder/.complete"
    ) 8>"$folder.lock"
}

# when_changed STAMP TEXT COMMAND...: runs COMMAND unless it last succeeded with the same TEXT.
when_changed() {
    local stamp=$1 text=$2
    shift 2
    [[ -e $stamp && $(<"$stamp") == "$text" ]] && return
    rm -f "$stamp"
    "$@"
    echo "$text" >"$stamp"
}
