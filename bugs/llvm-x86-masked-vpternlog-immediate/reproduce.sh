#!/bin/sh
# PoCL: floor(OpSelect(x, 1.0, -0.0)) gives +0 instead of 1.0 in lane 1 for x = <false, true, false>
# Exits with 1 if the fault is there, with 0 if the result is shown to be right, and otherwise with 125.
set -u

right() { echo "right: $*" && exit 0; }
wrong() { echo "wrong: $*" && exit 1; }
cannot_tell() { echo "cannot tell: $*" >&2 && exit 125; }

# tool VARIABLE VERSION NAME...: the build that the variable names, or else the first NAME that has that version.
tool() {
    variable=$1 version=$2 path=$(printenv "$1")
    shift 2
    for name; do
        case $(command -v "$name" && "$name" --version 2>&1 </dev/null) in /*"$version"*) path=${path:-$name} ;; esac
    done
    [ -n "$path" ] || cannot_tell "the build that showed this ($version) is not on the path; set $variable to the one to try"
    path=$(command -v "$path") || cannot_tell "$variable names no program"
    case $path in /*) ;; *) path=$PWD/$path ;; esac
    echo "$path: $("$path" --version 2>&1 </dev/null | grep -m 1 '[0-9]\.[0-9]')" >&2
    echo "$path"
}
llvm_as_path=$(tool LLVM_AS 'version 19.' llvm-as-19 llvm-as) || exit 125
llvm_spirv_path=$(tool LLVM_SPIRV 'version 19.' llvm-spirv-19 llvm-spirv) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
target triple = "spir64-unknown-unknown"

define spir_func <3 x double> @f0(<3 x i1> %x) noinline {
  %v3 = select <3 x i1> %x, <3 x double> <double 1.0, double 1.0, double 1.0>, <3 x double> <double -0.0, double -0.0, double -0.0>
  %v4 = call <3 x double> @llvm.floor.v3f64(<3 x double> %v3)
  ret <3 x double> %v4
}

define spir_kernel void @run(i64 addrspace(1)* %cells) {
  %c1 = call spir_func i64 @_Z13get_global_idj(i32 0)
  %c2 = mul i64 %c1, 7
  %c3 = getelementptr i64, i64 addrspace(1)* %cells, i64 %c2
  %c4 = load i64, i64 addrspace(1)* %c3
  %c5 = icmp eq i64 %c4, 4
  br i1 %c5, label %call0, label %after0
call0:
  %c6 = getelementptr i64, i64 addrspace(1)* %c3, i64 1
  %c7 = load i64, i64 addrspace(1)* %c6
  %c8 = trunc i64 %c7 to i1
  %c9 = insertelement <3 x i1> undef, i1 %c8, i32 0
  %c10 = getelementptr i64, i64 addrspace(1)* %c3, i64 2
  %c11 = load i64, i64 addrspace(1)* %c10
  %c12 = trunc i64 %c11 to i1
  %c13 = insertelement <3 x i1> %c9, i1 %c12, i32 1
  %c14 = getelementptr i64, i64 addrspace(1)* %c3, i64 3
  %c15 = load i64, i64 addrspace(1)* %c14
  %c16 = trunc i64 %c15 to i1
  %c17 = insertelement <3 x i1> %c13, i1 %c16, i32 2
  %c18 = call spir_func <3 x double> @f0(<3 x i1> %c17)
  %c19 = extractelement <3 x double> %c18, i32 0
  %c20 = bitcast double %c19 to i64
  %c21 = getelementptr i64, i64 addrspace(1)* %c3, i64 4
  store i64 %c20, i64 addrspace(1)* %c21
  %c22 = extractelement <3 x double> %c18, i32 1
  %c23 = bitcast double %c22 to i64
  %c24 = getelementptr i64, i64 addrspace(1)* %c3, i64 5
  store i64 %c23, i64 addrspace(1)* %c24
  %c25 = extractelement <3 x double> %c18, i32 2
  %c26 = bitcast double %c25 to i64
  %c27 = getelementptr i64, i64 addrspace(1)* %c3, i64 6
  store i64 %c26, i64 addrspace(1)* %c27
  ret void
after0:
  ret void
}

declare <3 x double> @llvm.floor.v3f64(<3 x double>)
declare spir_func i64 @_Z13get_global_idj(i32)
END-OF-FILE
base64 -d >host.c <<'END-OF-FILE'
LyogaG9zdCBERVZJQ0UgRklMRSBydW5zIHRoZSBtb2R1bGUgb24gb25lIGlucHV0LCBvbiB0aGUgZGV2aWNlIHRoYXQgaGFzIERFVklDRSBpbiBpdHMgbmFt
ZS4gSXQgZXhpdHMKICAgd2l0aCAxIHVubGVzcyB0aGUgcmVzdWx0IGlzIHBlcm1pdHRlZCwgYW5kIHdpdGggMTI1IGlmIGl0IGNhbm5vdCBydW4uICovCiNp
bmNsdWRlIDxjdHlwZS5oPgojaW5jbHVkZSA8c3RkaW50Lmg+CiNpbmNsdWRlIDxzdGRpby5oPgojaW5jbHVkZSA8c3RkbGliLmg+CiNpbmNsdWRlIDxzdHJp
bmcuaD4KCi8qIEVhY2ggaW52b2NhdGlvbiBoYXMgYSByb3cgb2YgY2VsbHM6IHdoaWNoIGZ1bmN0aW9uIHRvIGNhbGwsIGl0cyBhcmd1bWVudHMgYW5kIGl0
cyByZXN1bHQsIGEgbGFuZSBpbiBlYWNoLiAqLwplbnVtIHsgUk9XUyA9IDE2LCBSRVNVTFQgPSA0LCBST1cgPSBSRVNVTFQgKyAzIH07CnN0YXRpYyBjb25z
dCB1aW50NjRfdCBhcmd1bWVudHNbXSA9IHsgMHg0LCAweDAsIDB4MSwgMHgwLCB9OwpzdGF0aWMgdWludDY0X3QgY2VsbHNbUk9XUyAqIFJPV107CgpzdGF0
aWMgX0FsaWduYXMoOCkgY2hhciBtb2R1bGVbMSA8PCAyMl07CnN0YXRpYyBzaXplX3QgbW9kdWxlX3NpemU7CgpzdGF0aWMgdm9pZCByZXF1aXJlKGludCBz
dGF0dXMsIGNvbnN0IGNoYXIgKmNhbGwpIHsKICAgIGlmIChzdGF0dXMgPT0gMCkgcmV0dXJuOwogICAgZnByaW50ZihzdGRlcnIsICIlcyBmYWlscyB3aXRo
ICVkXG4iLCBjYWxsLCBzdGF0dXMpOwogICAgZXhpdCgxMjUpOwp9CiNkZWZpbmUgRE8oLi4uKSByZXF1aXJlKF9fVkFfQVJHU19fLCAjX19WQV9BUkdTX18p
CgovKiBOYW1lcyB0aGUgZGV2aWNlIGFuZCBpdHMgZHJpdmVyLCB3aGljaCBtdXN0IGhhdmUgdGhlIHZlcnNpb24gaW4gRFJJVkVSX1ZFUlNJT04gaWYgdGhh
dCBpcyBzZXQuICovCnN0YXRpYyB2b2lkIGFubm91bmNlKGNvbnN0IGNoYXIgKmRldmljZSwgY29uc3QgY2hhciAqZHJpdmVyKSB7CiAgICBjb25zdCBjaGFy
ICp2ZXJzaW9uID0gZ2V0ZW52KCJEUklWRVJfVkVSU0lPTiIpOwogICAgZnByaW50ZihzdGRlcnIsICIlcywgJXNcbiIsIGRldmljZSwgZHJpdmVyKTsKICAg
IGlmICghdmVyc2lvbiB8fCBzdHJzdHIoZHJpdmVyLCB2ZXJzaW9uKSkgcmV0dXJuOwogICAgZnByaW50ZihzdGRlcnIsICJ0aGUgZHJpdmVyIHRoYXQgc2hv
d2VkIHRoaXMgaXMgJXM7IHNldCBERVZJQ0Ugb3IgVktfSUNEX0ZJTEVOQU1FUyB0byB0cnkgYW5vdGhlclxuIiwgdmVyc2lvbik7CiAgICBleGl0KDEyNSk7
Cn0KCi8qIEFuIEExMDAgaXMgbm8gQTEwLiAqLwpzdGF0aWMgaW50IGhhc19pbl9uYW1lKGNvbnN0IGNoYXIgKmRldmljZSwgY29uc3QgY2hhciAqcGFydCkg
ewogICAgY29uc3QgY2hhciAqZW5kID0gc3Ryc3RyKGRldmljZSwgcGFydCk7CiAgICByZXR1cm4gZW5kICYmIChlbmQgKz0gc3RybGVuKHBhcnQpLCAhKnBh
cnQgfHwgIWlzZGlnaXQoZW5kWy0xXSkgfHwgIWlzYWxudW0oKmVuZCkpOwp9CgojZGVmaW5lIENMX1RBUkdFVF9PUEVOQ0xfVkVSU0lPTiAyMTAKI2RlZmlu
ZSBDTF9VU0VfREVQUkVDQVRFRF9PUEVOQ0xfMV8yX0FQSVMKI2luY2x1ZGUgPENML2NsLmg+CgpzdGF0aWMgY2xfZGV2aWNlX2lkIGZpbmQoY29uc3QgY2hh
ciAqbmFtZSkgewogICAgY2xfcGxhdGZvcm1faWQgcGxhdGZvcm1zWzE2XTsKICAgIGNsX2RldmljZV9pZCBhbGxbNjRdOwogICAgY2xfdWludCBwbGF0Zm9y
bV9jb3VudCwgY291bnQ7CiAgICBETyhjbEdldFBsYXRmb3JtSURzKDE2LCBwbGF0Zm9ybXMsICZwbGF0Zm9ybV9jb3VudCkpOwogICAgZm9yIChjbF91aW50
IHBsYXRmb3JtID0gMDsgcGxhdGZvcm0gPCBwbGF0Zm9ybV9jb3VudCAmJiBwbGF0Zm9ybSA8IDE2OyBwbGF0Zm9ybSsrKSB7CiAgICAgICAgaWYgKGNsR2V0
RGV2aWNlSURzKHBsYXRmb3Jtc1twbGF0Zm9ybV0sIENMX0RFVklDRV9UWVBFX0FMTCwgNjQsIGFsbCwgJmNvdW50KSkgY29udGludWU7CiAgICAgICAgZm9y
IChjbF91aW50IGF0ID0gMDsgYXQgPCBjb3VudCAmJiBhdCA8IDY0OyBhdCsrKSB7CiAgICAgICAgICAgIGNoYXIgb3duWzEwMjRdLCB2ZXJzaW9uWzEwMjRd
OwogICAgICAgICAgICBETyhjbEdldERldmljZUluZm8oYWxsW2F0XSwgQ0xfREVWSUNFX05BTUUsIHNpemVvZiBvd24sIG93biwgMCkpOwogICAgICAgICAg
ICBETyhjbEdldERldmljZUluZm8oYWxsW2F0XSwgQ0xfRFJJVkVSX1ZFUlNJT04sIHNpemVvZiB2ZXJzaW9uLCB2ZXJzaW9uLCAwKSk7CiAgICAgICAgICAg
IGlmIChoYXNfaW5fbmFtZShvd24sIG5hbWUpKSByZXR1cm4gYW5ub3VuY2Uob3duLCB2ZXJzaW9uKSwgYWxsW2F0XTsKICAgICAgICB9CiAgICB9CiAgICBy
ZXR1cm4gcmVxdWlyZSgxLCAidGhlIHNlYXJjaCBmb3IgdGhlIGRldmljZSIpLCAoY2xfZGV2aWNlX2lkKTA7Cn0KCnN0YXRpYyB2b2lkIHJ1bihjb25zdCBj
aGFyICpuYW1lKSB7CiAgICBjbF9kZXZpY2VfaWQgZGV2aWNlID0gZmluZChuYW1lKTsKICAgIGNsX2ludCBzdGF0dXM7CiAgICBjbF9jb250ZXh0IGNvbnRl
eHQgPSBjbENyZWF0ZUNvbnRleHQoMCwgMSwgJmRldmljZSwgMCwgMCwgJnN0YXR1cyk7CiAgICBETyhzdGF0dXMpOwogICAgY2xfcHJvZ3JhbSBwcm9ncmFt
ID0gY2xDcmVhdGVQcm9ncmFtV2l0aElMKGNvbnRleHQsIG1vZHVsZSwgbW9kdWxlX3NpemUsICZzdGF0dXMpOwogICAgRE8oc3RhdHVzKTsKICAgIERPKGNs
QnVpbGRQcm9ncmFtKHByb2dyYW0sIDEsICZkZXZpY2UsICIiLCAwLCAwKSk7CiAgICBjbF9rZXJuZWwga2VybmVsID0gY2xDcmVhdGVLZXJuZWwocHJvZ3Jh
bSwgInJ1biIsICZzdGF0dXMpOwogICAgRE8oc3RhdHVzKTsKICAgIGNsX21lbSBidWZmZXIgPSBjbENyZWF0ZUJ1ZmZlcihjb250ZXh0LCBDTF9NRU1fQ09Q
WV9IT1NUX1BUUiwgc2l6ZW9mIGNlbGxzLCBjZWxscywgJnN0YXR1cyk7CiAgICBETyhzdGF0dXMpOwogICAgY2xfY29tbWFuZF9xdWV1ZSBxdWV1ZSA9IGNs
Q3JlYXRlQ29tbWFuZFF1ZXVlKGNvbnRleHQsIGRldmljZSwgMCwgJnN0YXR1cyk7CiAgICBETyhzdGF0dXMpOwogICAgRE8oY2xTZXRLZXJuZWxBcmcoa2Vy
bmVsLCAwLCBzaXplb2YgYnVmZmVyLCAmYnVmZmVyKSk7CiAgICBpZiAoY2xFbnF1ZXVlTkRSYW5nZUtlcm5lbChxdWV1ZSwga2VybmVsLCAxLCAwLCAmKHNp
emVfdCl7IFJPV1MgfSwgJihzaXplX3QpeyBST1dTIH0sIDAsIDAsIDApKSBhYm9ydCgpOwogICAgaWYgKGNsRW5xdWV1ZVJlYWRCdWZmZXIocXVldWUsIGJ1
ZmZlciwgQ0xfVFJVRSwgMCwgc2l6ZW9mIGNlbGxzLCBjZWxscywgMCwgMCwgMCkpIGFib3J0KCk7Cn0KCi8qIEZvciBlYWNoIGxhbmUsIHRoZSBiaXRzIHRo
YXQgdGhlIHNwZWNpZmljYXRpb24gcGVybWl0cy4gKi8Kc3RhdGljIGNvbnN0IHN0cnVjdCB7IGludCBsYW5lOyB1aW50NjRfdCBmaXJzdCwgbGFzdCwgc3Rl
cDsgfSBwZXJtaXR0ZWRbXSA9IHsKICAgIHsgMCwgMHg4MDAwMDAwMDAwMDAwMDAwLCAweDgwMDAwMDAwMDAwMDAwMDAsIDEgfSwKICAgIHsgMSwgMHgzZmYw
MDAwMDAwMDAwMDAwLCAweDNmZjAwMDAwMDAwMDAwMDAsIDEgfSwKICAgIHsgMiwgMHg4MDAwMDAwMDAwMDAwMDAwLCAweDgwMDAwMDAwMDAwMDAwMDAsIDEg
fSwKfTsKCnN0YXRpYyBpbnQgaXNfd3JvbmcoaW50IGxhbmUsIHVpbnQ2NF90IGJpdHMpIHsKICAgIGludCBpc19wZXJtaXR0ZWQgPSAwOwogICAgZm9yIChz
aXplX3QgYXQgPSAwOyBhdCA8IHNpemVvZiBwZXJtaXR0ZWQgLyBzaXplb2YgKnBlcm1pdHRlZDsgYXQrKykKICAgICAgICBpc19wZXJtaXR0ZWQgfD0gcGVy
bWl0dGVkW2F0XS5sYW5lID09IGxhbmUgJiYgcGVybWl0dGVkW2F0XS5maXJzdCA8PSBiaXRzICYmIGJpdHMgPD0gcGVybWl0dGVkW2F0XS5sYXN0CiAgICAg
ICAgICAgICYmIChiaXRzIC0gcGVybWl0dGVkW2F0XS5maXJzdCkgJSBwZXJtaXR0ZWRbYXRdLnN0ZXAgPT0gMDsKICAgIHByaW50ZigibGFuZSAlZDogMHgl
MDE2bGx4LCAlc1xuIiwgbGFuZSwgKHVuc2lnbmVkIGxvbmcgbG9uZyliaXRzLCBpc19wZXJtaXR0ZWQgPyAicGVybWl0dGVkIiA6ICJXUk9ORyIpOwogICAg
cmV0dXJuICFpc19wZXJtaXR0ZWQ7Cn0KCnN0YXRpYyBjb25zdCB1aW50NjRfdCBNQVNLID0gVUlOVDY0X01BWCA+PiAoNjQgLSA2NCksIEZJTExJTkdTW10g
PSB7IDB4YTVhNWE1YTVhNWE1YTVhNSwgMHg1YTVhNWE1YTVhNWE1YTVhIH07CnN0YXRpYyB1aW50NjRfdCByZXN1bHRzWzJdW1JPVyAtIFJFU1VMVF07Cgpp
bnQgbWFpbihpbnQgY291bnQsIGNoYXIgKip3b3JkcykgewogICAgRklMRSAqZmlsZSA9IGNvdW50ID09IDMgPyBmb3Blbih3b3Jkc1syXSwgInJiIikgOiAw
OwogICAgcmVxdWlyZSghZmlsZSwgImZvcGVuIik7CiAgICBtb2R1bGVfc2l6ZSA9IGZyZWFkKG1vZHVsZSwgMSwgc2l6ZW9mIG1vZHVsZSAtIDEsIGZpbGUp
OwoKICAgIC8qIFR3aWNlLCBzaW5jZSBvbmx5IHR3byBmaWxsaW5ncyB0ZWxsIGEgcmVzdWx0IHRoYXQgd2FzIG5ldmVyIHdyaXR0ZW4gZnJvbSBhbnkgYml0
cy4gKi8KICAgIGZvciAoaW50IHBhc3MgPSAwOyBwYXNzIDwgMjsgcGFzcysrKSB7CiAgICAgICAgZm9yIChpbnQgY2VsbCA9IDA7IGNlbGwgPCBST1dTICog
Uk9XOyBjZWxsKyspCiAgICAgICAgICAgIGNlbGxzW2NlbGxdID0gY2VsbCAlIFJPVyA8IFJFU1VMVCA/IGFyZ3VtZW50c1tjZWxsICUgUk9XXSA6IEZJTExJ
TkdTW3Bhc3NdOwogICAgICAgIHJ1bih3b3Jkc1sxXSk7CiAgICAgICAgaWYgKG1lbWNtcChjZWxscywgYXJndW1lbnRzLCBzaXplb2YgYXJndW1lbnRzKSkg
ZnB1dHMoInRoZSBidWZmZXIgaXMgZGFtYWdlZFxuIiwgc3RkZXJyKSwgYWJvcnQoKTsKICAgICAgICBmb3IgKGludCBsYW5lID0gMDsgbGFuZSA8IFJPVyAt
IFJFU1VMVDsgbGFuZSsrKSByZXN1bHRzW3Bhc3NdW2xhbmVdID0gY2VsbHNbUkVTVUxUICsgbGFuZV0gJiBNQVNLOwogICAgfQoKICAgIGludCBmYWlsZWQg
PSAwOwogICAgZm9yIChpbnQgbGFuZSA9IDA7IGxhbmUgPCBST1cgLSBSRVNVTFQ7IGxhbmUrKykgewogICAgICAgIGludCBpc191bndyaXR0ZW4gPSByZXN1
bHRzWzBdW2xhbmVdID09IChGSUxMSU5HU1swXSAmIE1BU0spICYmIHJlc3VsdHNbMV1bbGFuZV0gPT0gKEZJTExJTkdTWzFdICYgTUFTSyk7CiAgICAgICAg
aWYgKGlzX3Vud3JpdHRlbikgcHJpbnRmKCJsYW5lICVkOiBuZXZlciB3cml0dGVuXG4iLCBsYW5lKTsKICAgICAgICBmYWlsZWQgfD0gaXNfdW53cml0dGVu
IHx8IGlzX3dyb25nKGxhbmUsIHJlc3VsdHNbMF1bbGFuZV0pOwogICAgfQogICAgcmV0dXJuIGZhaWxlZDsKfQ==
END-OF-FILE

"$llvm_as_path" 0-source.ll -o module.bc || exit 125
"$llvm_spirv_path" --spirv-ext=+SPV_KHR_float_controls module.bc -o 1-llvm-spirv.spv || exit 125
"${CC:-cc}" host.c ${LDFLAGS:-} -l:libOpenCL.so.1 -o host || exit 125
device='cpu-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.00GHz' || exit 125
# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
[ -n "${DEVICE+set}${VK_ICD_FILENAMES-}${VK_DRIVER_FILES-}${OCL_ICD_VENDORS-}" ] || export DRIVER_VERSION=7.1 || exit 125

./host "${DEVICE-$device}" 1-llvm-spirv.spv
case $? in
0) right "the device gives a permitted result" ;;
1) wrong "the device gives a forbidden result" ;;
*) cannot_tell "the device does not run it" ;;
esac
