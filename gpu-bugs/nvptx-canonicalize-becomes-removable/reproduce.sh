#!/bin/sh
# NVPTX, then CUDA on NVIDIA H100 80GB HBM3 sm90: canonicalize(x) gives sNaN instead of NaN for x = sNaN (with contract)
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
llc_path=$(tool LLC 'version 22.' llc-22 llc) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
define float @f0(float %x) {
  %v1 = call contract float @llvm.canonicalize.f32(float %x)
  ret float %v1
}

declare float @llvm.canonicalize.f32(float)
END-OF-FILE
cat >kernel.ptx <<'END-OF-FILE'

// Each thread has a row of cells, which names a function and holds its arguments.
.visible .entry run(.param .u64 cells)
{
	.reg .u32 %block, %size, %thread, %selector;
	.reg .pred %is_another;
	.reg .b64 %row, %lane;
	mov.u32 %block, %ctaid.x;
	mov.u32 %size, %ntid.x;
	mov.u32 %thread, %tid.x;
	mad.lo.u32 %thread, %block, %size, %thread;
	ld.param.u64 %row, [cells];
	cvta.to.global.u64 %row, %row;
	mad.wide.u32 %row, %thread, 24, %row;
	ld.global.u32 %selector, [%row+0];
	setp.ne.u32 %is_another, %selector, 3;
	@%is_another bra $after0;
	{
	.param .b32 func_retval0;
	.param .b32 f0_param_0;
	ld.global.b64 %lane, [%row+8];
	st.param.b32 [f0_param_0+0], %lane;
	call (func_retval0), f0, (f0_param_0);
	ld.param.b32 %lane, [func_retval0+0];
	st.global.b64 [%row+16], %lane;
	}
	$after0:
	ret;
}
END-OF-FILE
base64 -d >host.c <<'END-OF-FILE'
LyogaG9zdCBERVZJQ0UgRklMRSBydW5zIHRoZSBtb2R1bGUgb24gb25lIGlucHV0LCBvbiB0aGUgZGV2aWNlIHRoYXQgaGFzIERFVklDRSBpbiBpdHMgbmFt
ZS4gSXQgZXhpdHMKICAgd2l0aCAxIHVubGVzcyB0aGUgcmVzdWx0IGlzIHBlcm1pdHRlZCwgYW5kIHdpdGggMTI1IGlmIGl0IGNhbm5vdCBydW4uICovCiNp
bmNsdWRlIDxjdHlwZS5oPgojaW5jbHVkZSA8c3RkaW50Lmg+CiNpbmNsdWRlIDxzdGRpby5oPgojaW5jbHVkZSA8c3RkbGliLmg+CiNpbmNsdWRlIDxzdHJp
bmcuaD4KCi8qIEVhY2ggaW52b2NhdGlvbiBoYXMgYSByb3cgb2YgY2VsbHM6IHdoaWNoIGZ1bmN0aW9uIHRvIGNhbGwsIGl0cyBhcmd1bWVudHMgYW5kIGl0
cyByZXN1bHQsIGEgbGFuZSBpbiBlYWNoLiAqLwplbnVtIHsgUk9XUyA9IDE2LCBSRVNVTFQgPSAyLCBST1cgPSBSRVNVTFQgKyAxIH07CnN0YXRpYyBjb25z
dCB1aW50NjRfdCBhcmd1bWVudHNbXSA9IHsgMHgzLCAweDdmYTAwMDAwLCB9OwpzdGF0aWMgdWludDY0X3QgY2VsbHNbUk9XUyAqIFJPV107CgpzdGF0aWMg
X0FsaWduYXMoOCkgY2hhciBtb2R1bGVbMSA8PCAyMl07CnN0YXRpYyBzaXplX3QgbW9kdWxlX3NpemU7CgpzdGF0aWMgdm9pZCByZXF1aXJlKGludCBzdGF0
dXMsIGNvbnN0IGNoYXIgKmNhbGwpIHsKICAgIGlmIChzdGF0dXMgPT0gMCkgcmV0dXJuOwogICAgZnByaW50ZihzdGRlcnIsICIlcyBmYWlscyB3aXRoICVk
XG4iLCBjYWxsLCBzdGF0dXMpOwogICAgZXhpdCgxMjUpOwp9CiNkZWZpbmUgRE8oLi4uKSByZXF1aXJlKF9fVkFfQVJHU19fLCAjX19WQV9BUkdTX18pCgov
KiBOYW1lcyB0aGUgZGV2aWNlIGFuZCBpdHMgZHJpdmVyLCB3aGljaCBtdXN0IGhhdmUgdGhlIHZlcnNpb24gaW4gRFJJVkVSX1ZFUlNJT04gaWYgdGhhdCBp
cyBzZXQuICovCnN0YXRpYyB2b2lkIGFubm91bmNlKGNvbnN0IGNoYXIgKmRldmljZSwgY29uc3QgY2hhciAqZHJpdmVyKSB7CiAgICBjb25zdCBjaGFyICp2
ZXJzaW9uID0gZ2V0ZW52KCJEUklWRVJfVkVSU0lPTiIpOwogICAgZnByaW50ZihzdGRlcnIsICIlcywgJXNcbiIsIGRldmljZSwgZHJpdmVyKTsKICAgIGlm
ICghdmVyc2lvbiB8fCBzdHJzdHIoZHJpdmVyLCB2ZXJzaW9uKSkgcmV0dXJuOwogICAgZnByaW50ZihzdGRlcnIsICJ0aGUgZHJpdmVyIHRoYXQgc2hvd2Vk
IHRoaXMgaXMgJXM7IHNldCBERVZJQ0Ugb3IgVktfSUNEX0ZJTEVOQU1FUyB0byB0cnkgYW5vdGhlclxuIiwgdmVyc2lvbik7CiAgICBleGl0KDEyNSk7Cn0K
Ci8qIEFuIEExMDAgaXMgbm8gQTEwLiAqLwpzdGF0aWMgaW50IGhhc19pbl9uYW1lKGNvbnN0IGNoYXIgKmRldmljZSwgY29uc3QgY2hhciAqcGFydCkgewog
ICAgY29uc3QgY2hhciAqZW5kID0gc3Ryc3RyKGRldmljZSwgcGFydCk7CiAgICByZXR1cm4gZW5kICYmIChlbmQgKz0gc3RybGVuKHBhcnQpLCAhKnBhcnQg
fHwgIWlzZGlnaXQoZW5kWy0xXSkgfHwgIWlzYWxudW0oKmVuZCkpOwp9CgovKiBUaGUgZHJpdmVyIEFQSSwgZGVjbGFyZWQgaGVyZSBzbyB0aGF0IG5vIHRv
b2xraXQgaXMgbmVlZGVkLiAqLwppbnQgY3VJbml0KHVuc2lnbmVkKSwgY3VEcml2ZXJHZXRWZXJzaW9uKGludCAqKSwgY3VEZXZpY2VHZXQoaW50ICosIGlu
dCksIGN1RGV2aWNlR2V0TmFtZShjaGFyICosIGludCwgaW50KTsKaW50IGN1RGV2aWNlUHJpbWFyeUN0eFJldGFpbih2b2lkICoqLCBpbnQpLCBjdUN0eFNl
dEN1cnJlbnQodm9pZCAqKSwgY3VDdHhTeW5jaHJvbml6ZSh2b2lkKTsKaW50IGN1TW9kdWxlTG9hZERhdGEodm9pZCAqKiwgY29uc3Qgdm9pZCAqKSwgY3VN
b2R1bGVHZXRGdW5jdGlvbih2b2lkICoqLCB2b2lkICosIGNvbnN0IGNoYXIgKik7CmludCBjdU1lbUFsbG9jX3YyKHVpbnQ2NF90ICosIHNpemVfdCk7Cmlu
dCBjdU1lbWNweUh0b0RfdjIodWludDY0X3QsIGNvbnN0IHZvaWQgKiwgc2l6ZV90KSwgY3VNZW1jcHlEdG9IX3YyKHZvaWQgKiwgdWludDY0X3QsIHNpemVf
dCk7CmludCBjdUxhdW5jaEtlcm5lbCh2b2lkICosIHVuc2lnbmVkLCB1bnNpZ25lZCwgdW5zaWduZWQsIHVuc2lnbmVkLCB1bnNpZ25lZCwgdW5zaWduZWQs
IHVuc2lnbmVkLCB2b2lkICosIHZvaWQgKiosIHZvaWQgKiopOwoKc3RhdGljIHZvaWQgcnVuKGNvbnN0IGNoYXIgKm5hbWUpIHsKICAgIGludCBkZXZpY2Us
IHZlcnNpb24sIG9yZGluYWwgPSAwOwogICAgY2hhciBvd25bMjU2XSwgZHJpdmVyWzk2XSwgbGluZVs0MDk2XSwgKmxpYnJhcnkgPSAwOwogICAgRE8oY3VJ
bml0KDApKTsKICAgIGRvIHsKICAgICAgICBETyhjdURldmljZUdldCgmZGV2aWNlLCBvcmRpbmFsKyspKTsKICAgICAgICBETyhjdURldmljZUdldE5hbWUo
b3duLCBzaXplb2Ygb3duLCBkZXZpY2UpKTsKICAgIH0gd2hpbGUgKCFoYXNfaW5fbmFtZShvd24sIG5hbWUpKTsKICAgIERPKGN1RHJpdmVyR2V0VmVyc2lv
bigmdmVyc2lvbikpOwogICAgLyogVGhlIGRyaXZlcidzIGJ1aWxkIGlzIGluIHRoZSBuYW1lIG9mIGl0cyBsaWJyYXJ5LiAqLwogICAgRklMRSAqbWFwcyA9
IGZvcGVuKCIvcHJvYy9zZWxmL21hcHMiLCAiciIpOwogICAgd2hpbGUgKG1hcHMgJiYgIWxpYnJhcnkgJiYgZmdldHMobGluZSwgc2l6ZW9mIGxpbmUsIG1h
cHMpKSBsaWJyYXJ5ID0gc3Ryc3RyKGxpbmUsICJsaWJjdWRhLnNvLiIpOwogICAgc25wcmludGYoZHJpdmVyLCBzaXplb2YgZHJpdmVyLCAiQ1VEQSAlZC4l
ZCAlLjQwcyIsIHZlcnNpb24gLyAxMDAwLCB2ZXJzaW9uICUgMTAwMCAvIDEwLCBsaWJyYXJ5ID8gc3RydG9rKGxpYnJhcnksICJcbiIpIDogIiIpOwogICAg
YW5ub3VuY2Uob3duLCBkcml2ZXIpOwoKICAgIHZvaWQgKmNvbnRleHQsICpsb2FkZWQsICprZXJuZWw7CiAgICB1aW50NjRfdCBidWZmZXI7CiAgICBETyhj
dURldmljZVByaW1hcnlDdHhSZXRhaW4oJmNvbnRleHQsIGRldmljZSkpOwogICAgRE8oY3VDdHhTZXRDdXJyZW50KGNvbnRleHQpKTsKICAgIERPKGN1TW9k
dWxlTG9hZERhdGEoJmxvYWRlZCwgbW9kdWxlKSk7CiAgICBETyhjdU1vZHVsZUdldEZ1bmN0aW9uKCZrZXJuZWwsIGxvYWRlZCwgInJ1biIpKTsKICAgIERP
KGN1TWVtQWxsb2NfdjIoJmJ1ZmZlciwgc2l6ZW9mIGNlbGxzKSk7CiAgICBETyhjdU1lbWNweUh0b0RfdjIoYnVmZmVyLCBjZWxscywgc2l6ZW9mIGNlbGxz
KSk7CiAgICBpZiAoY3VMYXVuY2hLZXJuZWwoa2VybmVsLCAxLCAxLCAxLCBST1dTLCAxLCAxLCAwLCAwLCAmKHZvaWQgKil7ICZidWZmZXIgfSwgMCkgfHwg
Y3VDdHhTeW5jaHJvbml6ZSgpKSBhYm9ydCgpOwogICAgRE8oY3VNZW1jcHlEdG9IX3YyKGNlbGxzLCBidWZmZXIsIHNpemVvZiBjZWxscykpOwp9CgovKiBG
b3IgZWFjaCBsYW5lLCB0aGUgYml0cyB0aGF0IHRoZSBzcGVjaWZpY2F0aW9uIHBlcm1pdHMuICovCnN0YXRpYyBjb25zdCBzdHJ1Y3QgeyBpbnQgbGFuZTsg
dWludDY0X3QgZmlyc3QsIGxhc3QsIHN0ZXA7IH0gcGVybWl0dGVkW10gPSB7CiAgICB7IDAsIDB4N2ZlMDAwMDAsIDB4N2ZlMDAwMDAsIDEgfSwKICAgIHsg
MCwgMHg3ZmMwMDAwMCwgMHg3ZmZmZmZmZiwgMSB9LAogICAgeyAwLCAweGZmYzAwMDAwLCAweGZmZmZmZmZmLCAxIH0sCn07CgpzdGF0aWMgaW50IGlzX3dy
b25nKGludCBsYW5lLCB1aW50NjRfdCBiaXRzKSB7CiAgICBpbnQgaXNfcGVybWl0dGVkID0gMDsKICAgIGZvciAoc2l6ZV90IGF0ID0gMDsgYXQgPCBzaXpl
b2YgcGVybWl0dGVkIC8gc2l6ZW9mICpwZXJtaXR0ZWQ7IGF0KyspCiAgICAgICAgaXNfcGVybWl0dGVkIHw9IHBlcm1pdHRlZFthdF0ubGFuZSA9PSBsYW5l
ICYmIHBlcm1pdHRlZFthdF0uZmlyc3QgPD0gYml0cyAmJiBiaXRzIDw9IHBlcm1pdHRlZFthdF0ubGFzdAogICAgICAgICAgICAmJiAoYml0cyAtIHBlcm1p
dHRlZFthdF0uZmlyc3QpICUgcGVybWl0dGVkW2F0XS5zdGVwID09IDA7CiAgICBwcmludGYoImxhbmUgJWQ6IDB4JTA4bGx4LCAlc1xuIiwgbGFuZSwgKHVu
c2lnbmVkIGxvbmcgbG9uZyliaXRzLCBpc19wZXJtaXR0ZWQgPyAicGVybWl0dGVkIiA6ICJXUk9ORyIpOwogICAgcmV0dXJuICFpc19wZXJtaXR0ZWQ7Cn0K
CnN0YXRpYyBjb25zdCB1aW50NjRfdCBNQVNLID0gVUlOVDY0X01BWCA+PiAoNjQgLSAzMiksIEZJTExJTkdTW10gPSB7IDB4YTVhNWE1YTVhNWE1YTVhNSwg
MHg1YTVhNWE1YTVhNWE1YTVhIH07CnN0YXRpYyB1aW50NjRfdCByZXN1bHRzWzJdW1JPVyAtIFJFU1VMVF07CgppbnQgbWFpbihpbnQgY291bnQsIGNoYXIg
Kip3b3JkcykgewogICAgRklMRSAqZmlsZSA9IGNvdW50ID09IDMgPyBmb3Blbih3b3Jkc1syXSwgInJiIikgOiAwOwogICAgcmVxdWlyZSghZmlsZSwgImZv
cGVuIik7CiAgICBtb2R1bGVfc2l6ZSA9IGZyZWFkKG1vZHVsZSwgMSwgc2l6ZW9mIG1vZHVsZSAtIDEsIGZpbGUpOwoKICAgIC8qIFR3aWNlLCBzaW5jZSBv
bmx5IHR3byBmaWxsaW5ncyB0ZWxsIGEgcmVzdWx0IHRoYXQgd2FzIG5ldmVyIHdyaXR0ZW4gZnJvbSBhbnkgYml0cy4gKi8KICAgIGZvciAoaW50IHBhc3Mg
PSAwOyBwYXNzIDwgMjsgcGFzcysrKSB7CiAgICAgICAgZm9yIChpbnQgY2VsbCA9IDA7IGNlbGwgPCBST1dTICogUk9XOyBjZWxsKyspCiAgICAgICAgICAg
IGNlbGxzW2NlbGxdID0gY2VsbCAlIFJPVyA8IFJFU1VMVCA/IGFyZ3VtZW50c1tjZWxsICUgUk9XXSA6IEZJTExJTkdTW3Bhc3NdOwogICAgICAgIHJ1bih3
b3Jkc1sxXSk7CiAgICAgICAgaWYgKG1lbWNtcChjZWxscywgYXJndW1lbnRzLCBzaXplb2YgYXJndW1lbnRzKSkgZnB1dHMoInRoZSBidWZmZXIgaXMgZGFt
YWdlZFxuIiwgc3RkZXJyKSwgYWJvcnQoKTsKICAgICAgICBmb3IgKGludCBsYW5lID0gMDsgbGFuZSA8IFJPVyAtIFJFU1VMVDsgbGFuZSsrKSByZXN1bHRz
W3Bhc3NdW2xhbmVdID0gY2VsbHNbUkVTVUxUICsgbGFuZV0gJiBNQVNLOwogICAgfQoKICAgIGludCBmYWlsZWQgPSAwOwogICAgZm9yIChpbnQgbGFuZSA9
IDA7IGxhbmUgPCBST1cgLSBSRVNVTFQ7IGxhbmUrKykgewogICAgICAgIGludCBpc191bndyaXR0ZW4gPSByZXN1bHRzWzBdW2xhbmVdID09IChGSUxMSU5H
U1swXSAmIE1BU0spICYmIHJlc3VsdHNbMV1bbGFuZV0gPT0gKEZJTExJTkdTWzFdICYgTUFTSyk7CiAgICAgICAgaWYgKGlzX3Vud3JpdHRlbikgcHJpbnRm
KCJsYW5lICVkOiBuZXZlciB3cml0dGVuXG4iLCBsYW5lKTsKICAgICAgICBmYWlsZWQgfD0gaXNfdW53cml0dGVuIHx8IGlzX3dyb25nKGxhbmUsIHJlc3Vs
dHNbMF1bbGFuZV0pOwogICAgfQogICAgcmV0dXJuIGZhaWxlZDsKfQ==
END-OF-FILE

"$llc_path" -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 0-source.ll -o 1-llc.ptx || exit 125
cat kernel.ptx >>1-llc.ptx || exit 125
"${CC:-cc}" host.c ${LDFLAGS:-} -l:libcuda.so.1 -o host || exit 125
device='NVIDIA H100 80GB HBM3' || exit 125
# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
[ -n "${DEVICE+set}${VK_ICD_FILENAMES-}${VK_DRIVER_FILES-}${OCL_ICD_VENDORS-}" ] || export DRIVER_VERSION=580.178.04 || exit 125

./host "${DEVICE-$device}" 1-llc.ptx
case $? in
0) right "the device gives a permitted result" ;;
1) wrong "the device gives a forbidden result" ;;
*) cannot_tell "the device does not run it" ;;
esac
