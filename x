#!/usr/bin/env bash
# Sets this machine up for Canonball, then runs or tests it.
set -euo pipefail

# llvm-15 is there for the llvm-as and llvm-dis that Debian's translator needs.
run_packages=(gcc libc6-dev llvm-22 llvm-15 llvm-spirv-15 postgresql-15)
test_packages=(llvm-14 spirv-tools shellcheck)

usage() {
    cat <<'TEXT'
Usage:
  ./x up [ARGUMENT...]     install what is missing, build, and run `canonball up`
  ./x test [ARGUMENT...]   install what is missing, lint, and run `cargo test`
TEXT
}

fail() {
    echo "x: $*" >&2
    exit 2
}

have() { command -v "$1" >/dev/null; }

is_debian_12() {
    grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

install_missing() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        have sudo || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "x: installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# Elsewhere, `canonball` itself names the LLVM tools and the Postgres that it cannot find.
set_up() {
    have cargo || fail "there is no cargo; install Rust"
    if is_debian_12; then
        install_missing "$@"
    else
        echo "x: this is not Debian 12, so nothing is installed; there it would be: $*" >&2
        have cc || fail "there is no cc; install a C compiler"
    fi
}

root=$(cd "$(dirname "$0")" && pwd)
verb=${1:-}
(($#)) && shift

case $verb in
up)
    set_up "${run_packages[@]}"
    exec cargo run --manifest-path "$root/Cargo.toml" --locked --release --bin canonball -- up "$@"
    ;;
test)
    set_up "${run_packages[@]}" "${test_packages[@]}"
    have shellcheck || fail "there is no shellcheck; install it"
    cd "$root"
    if ! { cargo fmt --version && cargo clippy --version; } &>/dev/null; then
        echo "x: installing with rustup: rustfmt clippy" >&2
        rustup component add rustfmt clippy
    fi
    shellcheck x .ci/run
    cargo fmt --all --check
    cargo check --locked --workspace
    cargo clippy --locked --workspace --all-targets -- --deny warnings
    cargo test --locked --workspace "$@"
    ;;
help | -h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
