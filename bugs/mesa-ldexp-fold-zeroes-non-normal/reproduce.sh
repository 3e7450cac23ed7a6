#!/bin/sh
# Reproduces the finding in report.md with nothing but the real tools.
# Exits with 1 if it is still there, 0 if it is not, and 125 if it cannot tell.
# To try another build, put its full path in the variable that a command below names, such as OPT.
set -u

tool() { command -v "$1" || command -v "${1%-[0-9]*}" || echo "$1"; }

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && cp "$here/0-source.spv" . || exit 125
cp "$here/host.c" . || exit 125

# DEVICE is part of another device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
"${CC:-cc}" host.c ${LDFLAGS:-} -l:libvulkan.so.1 -o host || exit 125
device=llvmpipe

./host "${DEVICE-$device}"
