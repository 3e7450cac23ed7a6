#!/bin/sh
# Mesa lavapipe: FrexpStruct(x) gives 0.75 instead of 0.5 for x = 5.877472e-39
# Exits with 1 if the fault is there, with 0 if the result is shown to be right, and otherwise with 125.
set -u

right() { echo "right: $*" && exit 0; }
wrong() { echo "wrong: $*" && exit 1; }
cannot_tell() { echo "cannot tell: $*" >&2 && exit 125; }

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cp "$here/0-source.spv" 0-source.spv || exit 125
cp "$here/host.c" host.c || exit 125

"${CC:-cc}" host.c ${LDFLAGS:-} -l:libvulkan.so.1 -o host || exit 125
device=llvmpipe || exit 125
# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
[ -n "${DEVICE+set}${VK_ICD_FILENAMES-}${VK_DRIVER_FILES-}${OCL_ICD_VENDORS-}" ] || export DRIVER_VERSION=26.2.3 || exit 125

./host "${DEVICE-$device}" 0-source.spv
case $? in
0) right "the device gives a permitted result" ;;
1) wrong "the device gives a forbidden result" ;;
*) cannot_tell "the device does not run it" ;;
esac
