# shellcheck shell=bash disable=SC2034
# Debian and Python packages. Each script installs only what its own step needs.

BUILD_PACKAGES=(
    autoconf automake bison ca-certificates cmake curl flex gcc libc6-dev make patch pkg-config
    protobuf-c-compiler python3-venv rsync
    check libdecaf-dev libevent-dev libexpat1-dev libgmp-dev libhiredis-dev libjansson-dev
    libldns-dev libnghttp2-dev libprotobuf-c-dev libsodium-dev libssl-dev
)
TEST_PACKAGES=(
    bind9 knot-resolver nsd pdns-backend-bind pdns-recursor pdns-server prometheus redis-server
    bind9-dnsutils bind9-utils dnsperf iproute2 ldnsutils openssl time vde-switch vde-wirefilter
)
DEB_PACKAGES=(build-essential debhelper dh-apparmor dh-python libsystemd-dev python3-dev swig)
FUZZ_PACKAGES=(clang libclang-rt-dev llvm)
LINT_PACKAGES=(clang-format clang-tidy shellcheck)

# Runs as root. Debian starts and enables a daemon when it installs one; the tests start their own.
install_without_daemons() {
    local policy=/usr/sbin/policy-rc.d package
    if [[ ! -e $policy ]]; then
        trap 'rm -f /usr/sbin/policy-rc.d' EXIT
        printf '#!/bin/sh\nexit 101\n' >$policy
        chmod +x $policy
    fi
    export DEBIAN_FRONTEND=noninteractive
    # One unreachable source of the machine's need not stop the install.
    apt-get -qq update || true
    apt-get -qq -o DPkg::Lock::Timeout=600 install --no-install-recommends "$@" >/dev/null || exit
    for package in "$@"; do
        case $package in
        nsd | prometheus | redis-server | pdns-recursor) systemctl disable "$package" ;;
        bind9) systemctl disable named ;;
        knot-resolver) systemctl disable kresd.target ;;
        pdns-server) systemctl disable pdns ;;
        esac &>/dev/null || true
    done
}

# need_packages NAME...: other systems than Debian are left to configure's checks.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local missing sudo=()
    # shellcheck disable=SC2016
    mapfile -t missing < <(printf '%s\n' "$@" | grep -vxFf <(
        dpkg-query -Wf '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null | sed -n 's/^installed //p'
    ))
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" bash -c "$(declare -f install_without_daemons); install_without_daemons \"\$@\"" \
        install "${missing[@]}" ||
        die "could not install packages; as root, run: apt-get install ${missing[*]}"
}

# make_virtualenv FOLDER PYTHON REQUIREMENTS
make_virtualenv() {
    say "installing the Python packages of ${3#"$ROOT"/}"
    logged "$1.log" "$2" -m venv "$1"
    logged "$1.log" "$1/bin/python" -m pip install --no-compile --requirement "$3" \
        ${PQ5_OFFLINE:+--no-index --find-links "$PQ5_OFFLINE"}
}

# virtualenv run|lint: prints the folder of a virtualenv that holds these pinned packages.
virtualenv() {
    local python=/usr/bin/python3 requirements=$ROOT/scripts/requirements/$1.txt folder
    [[ -x $python ]] || python=python3
    folder=$CACHE/python-$1-$({ "$python" --version && cat "$requirements"; } | digest)
    once "$folder" make_virtualenv "$folder" "$python" "$requirements"
    echo "$folder"
}

# Sets PYTHON to the interpreter for the lab's tools and the system tests.
need_python() {
    PYTHON=${PQ5_PYTHON:-$(virtualenv run)/bin/python}
}
