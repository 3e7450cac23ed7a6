#!/bin/sh
# Reproduces the finding in report.md with nothing but the real tools.
# Exits with 1 if it is still there, 0 if it is not, and 125 if it cannot tell.
# To try another build, put its full path in the variable that a command below names, such as OPT.
set -u

tool() { command -v "$1" || command -v "${1%-[0-9]*}" || echo "$1"; }

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && cp "$here/0-source.ll" . || exit 125
cp "$here/harness.ll" . || exit 125
cp "$here/guest.ll" . || exit 125
cp "$here/request.bin" . || exit 125

"${LLC:-$(tool llc-22)}" -mattr=+fp-armv8 -mtriple=armv7-linux-gnueabihf -relocation-model=pic -filetype=obj 0-source.ll -o 1-llc.o || exit 125
"${LLC:-$(tool llc-22)}" -mattr=+fp-armv8 -mtriple=armv7-linux-gnueabihf -relocation-model=pic -filetype=obj harness.ll -o harness.o || exit 125
"${LLC:-$(tool llc-22)}" -mattr=+fp-armv8 -mtriple=armv7-linux-gnueabihf -relocation-model=pic -filetype=obj guest.ll -o guest.o || exit 125
set --; for archive in /usr/arm-linux-gnueabihf/lib/libm.a /usr/lib/gcc-cross/arm-linux-gnueabihf/*/libgcc.a /usr/arm-linux-gnueabihf/lib/libc.a; do [ -f "$archive" ] && set -- "$@" "$archive"; done
"${LD_LLD:-$(tool ld.lld-22)}" guest.o harness.o 1-llc.o "$@" -o main || exit 125

qemu-arm ./main <request.bin >answer.bin
[ $? -eq 127 ] && exit 125
answer=$(od -An -v -tx1 answer.bin | tr -d ' \n')
echo "the result's bytes: $answer"
case $answer in
ffff*) echo "wrong: that is the forbidden result" && exit 1 ;;
esac
echo "the result has changed"
