# What the tests of the deployments share. Each runs as root, on loopback, in a folder of its own.
# shellcheck shell=bash
set -euo pipefail

deploy=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
started=()
export deploy
trap 'kill "${started[@]}" 2>/dev/null || true; wait; cd /; rm -rf "$work"' EXIT
chmod 755 "$work" && cd "$work"

start() {
    "$@" >"${1##*/}.log" 2>&1 &
    started+=($!)
}

eventually() {
    for _ in $(seq 240); do
        "$@" &>/dev/null && return
        sleep 0.5
    done
    tail -n 5 ./*.log >&2
    echo "gave up on: $*" >&2
    return 1
}
