#!/bin/sh
# CUDA on NVIDIA H100 80GB HBM3 sm90: extractelement, mov, insertelement, fma.rn gives -2.0 instead of +0 in lane 1 for half x = +0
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
define <2 x half> @f0(<2 x half> %x) {
  %v2 = insertelement <2 x half> %x, half -1.0, i32 1
  %v3 = call <2 x half> @llvm.fma.v2f16(<2 x half> %v2, <2 x half> %v2, <2 x half> %v2)
  ret <2 x half> %v3
}

declare <2 x half> @llvm.fma.v2f16(<2 x half>, <2 x half>, <2 x half>)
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
	mad.wide.u32 %row, %thread, 40, %row;
	ld.global.u32 %selector, [%row+0];
	setp.ne.u32 %is_another, %selector, 2;
	@%is_another bra $after0;
	{
	.param .align 4 .b8 func_retval0[4];
	.param .align 4 .b8 f0_param_0[4];
	ld.global.b64 %lane, [%row+8];
	st.param.b16 [f0_param_0+0], %lane;
	ld.global.b64 %lane, [%row+16];
	st.param.b16 [f0_param_0+2], %lane;
	call (func_retval0), f0, (f0_param_0);
	ld.param.b16 %lane, [func_retval0+0];
	st.global.b64 [%row+24], %lane;
	ld.param.b16 %lane, [func_retval0+2];
	st.global.b64 [%row+32], %lane;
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
cyByZXN1bHQsIGEgbGFuZSBpbiBlYWNoLiAqLwplbnVtIHsgUk9XUyA9IDE2LCBSRVNVTFQgPSAzLCBST1cgPSBSRVNVTFQgKyAyIH07CnN0YXRpYyBjb25z
dCB1aW50NjRfdCBhcmd1bWVudHNbXSA9IHsgMHgyLCAweDAsIDB4MCwgfTsKc3RhdGljIHVpbnQ2NF90IGNlbGxzW1JPV1MgKiBST1ddOwoKc3RhdGljIF9B
bGlnbmFzKDgpIGNoYXIgbW9kdWxlWzEgPDwgMjJdOwpzdGF0aWMgc2l6ZV90IG1vZHVsZV9zaXplOwoKc3RhdGljIHZvaWQgcmVxdWlyZShpbnQgc3RhdHVz
LCBjb25zdCBjaGFyICpjYWxsKSB7CiAgICBpZiAoc3RhdHVzID09IDApIHJldHVybjsKICAgIGZwcmludGYoc3RkZXJyLCAiJXMgZmFpbHMgd2l0aCAlZFxu
IiwgY2FsbCwgc3RhdHVzKTsKICAgIGV4aXQoMTI1KTsKfQojZGVmaW5lIERPKC4uLikgcmVxdWlyZShfX1ZBX0FSR1NfXywgI19fVkFfQVJHU19fKQoKLyog
TmFtZXMgdGhlIGRldmljZSBhbmQgaXRzIGRyaXZlciwgd2hpY2ggbXVzdCBoYXZlIHRoZSB2ZXJzaW9uIGluIERSSVZFUl9WRVJTSU9OIGlmIHRoYXQgaXMg
c2V0LiAqLwpzdGF0aWMgdm9pZCBhbm5vdW5jZShjb25zdCBjaGFyICpkZXZpY2UsIGNvbnN0IGNoYXIgKmRyaXZlcikgewogICAgY29uc3QgY2hhciAqdmVy
c2lvbiA9IGdldGVudigiRFJJVkVSX1ZFUlNJT04iKTsKICAgIGZwcmludGYoc3RkZXJyLCAiJXMsICVzXG4iLCBkZXZpY2UsIGRyaXZlcik7CiAgICBpZiAo
IXZlcnNpb24gfHwgc3Ryc3RyKGRyaXZlciwgdmVyc2lvbikpIHJldHVybjsKICAgIGZwcmludGYoc3RkZXJyLCAidGhlIGRyaXZlciB0aGF0IHNob3dlZCB0
aGlzIGlzICVzOyBzZXQgREVWSUNFIG9yIFZLX0lDRF9GSUxFTkFNRVMgdG8gdHJ5IGFub3RoZXJcbiIsIHZlcnNpb24pOwogICAgZXhpdCgxMjUpOwp9Cgov
KiBBbiBBMTAwIGlzIG5vIEExMC4gKi8Kc3RhdGljIGludCBoYXNfaW5fbmFtZShjb25zdCBjaGFyICpkZXZpY2UsIGNvbnN0IGNoYXIgKnBhcnQpIHsKICAg
IGNvbnN0IGNoYXIgKmVuZCA9IHN0cnN0cihkZXZpY2UsIHBhcnQpOwogICAgcmV0dXJuIGVuZCAmJiAoZW5kICs9IHN0cmxlbihwYXJ0KSwgISpwYXJ0IHx8
ICFpc2RpZ2l0KGVuZFstMV0pIHx8ICFpc2FsbnVtKCplbmQpKTsKfQoKLyogVGhlIGRyaXZlciBBUEksIGRlY2xhcmVkIGhlcmUgc28gdGhhdCBubyB0b29s
a2l0IGlzIG5lZWRlZC4gKi8KaW50IGN1SW5pdCh1bnNpZ25lZCksIGN1RHJpdmVyR2V0VmVyc2lvbihpbnQgKiksIGN1RGV2aWNlR2V0KGludCAqLCBpbnQp
LCBjdURldmljZUdldE5hbWUoY2hhciAqLCBpbnQsIGludCk7CmludCBjdURldmljZVByaW1hcnlDdHhSZXRhaW4odm9pZCAqKiwgaW50KSwgY3VDdHhTZXRD
dXJyZW50KHZvaWQgKiksIGN1Q3R4U3luY2hyb25pemUodm9pZCk7CmludCBjdU1vZHVsZUxvYWREYXRhKHZvaWQgKiosIGNvbnN0IHZvaWQgKiksIGN1TW9k
dWxlR2V0RnVuY3Rpb24odm9pZCAqKiwgdm9pZCAqLCBjb25zdCBjaGFyICopOwppbnQgY3VNZW1BbGxvY192Mih1aW50NjRfdCAqLCBzaXplX3QpOwppbnQg
Y3VNZW1jcHlIdG9EX3YyKHVpbnQ2NF90LCBjb25zdCB2b2lkICosIHNpemVfdCksIGN1TWVtY3B5RHRvSF92Mih2b2lkICosIHVpbnQ2NF90LCBzaXplX3Qp
OwppbnQgY3VMYXVuY2hLZXJuZWwodm9pZCAqLCB1bnNpZ25lZCwgdW5zaWduZWQsIHVuc2lnbmVkLCB1bnNpZ25lZCwgdW5zaWduZWQsIHVuc2lnbmVkLCB1
bnNpZ25lZCwgdm9pZCAqLCB2b2lkICoqLCB2b2lkICoqKTsKCnN0YXRpYyB2b2lkIHJ1bihjb25zdCBjaGFyICpuYW1lKSB7CiAgICBpbnQgZGV2aWNlLCB2
ZXJzaW9uLCBvcmRpbmFsID0gMDsKICAgIGNoYXIgb3duWzI1Nl0sIGRyaXZlcls5Nl0sIGxpbmVbNDA5Nl0sICpsaWJyYXJ5ID0gMDsKICAgIERPKGN1SW5p
dCgwKSk7CiAgICBkbyB7CiAgICAgICAgRE8oY3VEZXZpY2VHZXQoJmRldmljZSwgb3JkaW5hbCsrKSk7CiAgICAgICAgRE8oY3VEZXZpY2VHZXROYW1lKG93
biwgc2l6ZW9mIG93biwgZGV2aWNlKSk7CiAgICB9IHdoaWxlICghaGFzX2luX25hbWUob3duLCBuYW1lKSk7CiAgICBETyhjdURyaXZlckdldFZlcnNpb24o
JnZlcnNpb24pKTsKICAgIC8qIFRoZSBkcml2ZXIncyBidWlsZCBpcyBpbiB0aGUgbmFtZSBvZiBpdHMgbGlicmFyeS4gKi8KICAgIEZJTEUgKm1hcHMgPSBm
b3BlbigiL3Byb2Mvc2VsZi9tYXBzIiwgInIiKTsKICAgIHdoaWxlIChtYXBzICYmICFsaWJyYXJ5ICYmIGZnZXRzKGxpbmUsIHNpemVvZiBsaW5lLCBtYXBz
KSkgbGlicmFyeSA9IHN0cnN0cihsaW5lLCAibGliY3VkYS5zby4iKTsKICAgIHNucHJpbnRmKGRyaXZlciwgc2l6ZW9mIGRyaXZlciwgIkNVREEgJWQuJWQg
JS40MHMiLCB2ZXJzaW9uIC8gMTAwMCwgdmVyc2lvbiAlIDEwMDAgLyAxMCwgbGlicmFyeSA/IHN0cnRvayhsaWJyYXJ5LCAiXG4iKSA6ICIiKTsKICAgIGFu
bm91bmNlKG93biwgZHJpdmVyKTsKCiAgICB2b2lkICpjb250ZXh0LCAqbG9hZGVkLCAqa2VybmVsOwogICAgdWludDY0X3QgYnVmZmVyOwogICAgRE8oY3VE
ZXZpY2VQcmltYXJ5Q3R4UmV0YWluKCZjb250ZXh0LCBkZXZpY2UpKTsKICAgIERPKGN1Q3R4U2V0Q3VycmVudChjb250ZXh0KSk7CiAgICBETyhjdU1vZHVs
ZUxvYWREYXRhKCZsb2FkZWQsIG1vZHVsZSkpOwogICAgRE8oY3VNb2R1bGVHZXRGdW5jdGlvbigma2VybmVsLCBsb2FkZWQsICJydW4iKSk7CiAgICBETyhj
dU1lbUFsbG9jX3YyKCZidWZmZXIsIHNpemVvZiBjZWxscykpOwogICAgRE8oY3VNZW1jcHlIdG9EX3YyKGJ1ZmZlciwgY2VsbHMsIHNpemVvZiBjZWxscykp
OwogICAgaWYgKGN1TGF1bmNoS2VybmVsKGtlcm5lbCwgMSwgMSwgMSwgUk9XUywgMSwgMSwgMCwgMCwgJih2b2lkICopeyAmYnVmZmVyIH0sIDApIHx8IGN1
Q3R4U3luY2hyb25pemUoKSkgYWJvcnQoKTsKICAgIERPKGN1TWVtY3B5RHRvSF92MihjZWxscywgYnVmZmVyLCBzaXplb2YgY2VsbHMpKTsKfQoKLyogRm9y
IGVhY2ggbGFuZSwgdGhlIGJpdHMgdGhhdCB0aGUgc3BlY2lmaWNhdGlvbiBwZXJtaXRzLiAqLwpzdGF0aWMgY29uc3Qgc3RydWN0IHsgaW50IGxhbmU7IHVp
bnQ2NF90IGZpcnN0LCBsYXN0LCBzdGVwOyB9IHBlcm1pdHRlZFtdID0gewogICAgeyAwLCAweDAsIDB4MCwgMSB9LAogICAgeyAxLCAweDAsIDB4MCwgMSB9
LAp9OwoKc3RhdGljIGludCBpc193cm9uZyhpbnQgbGFuZSwgdWludDY0X3QgYml0cykgewogICAgaW50IGlzX3Blcm1pdHRlZCA9IDA7CiAgICBmb3IgKHNp
emVfdCBhdCA9IDA7IGF0IDwgc2l6ZW9mIHBlcm1pdHRlZCAvIHNpemVvZiAqcGVybWl0dGVkOyBhdCsrKQogICAgICAgIGlzX3Blcm1pdHRlZCB8PSBwZXJt
aXR0ZWRbYXRdLmxhbmUgPT0gbGFuZSAmJiBwZXJtaXR0ZWRbYXRdLmZpcnN0IDw9IGJpdHMgJiYgYml0cyA8PSBwZXJtaXR0ZWRbYXRdLmxhc3QKICAgICAg
ICAgICAgJiYgKGJpdHMgLSBwZXJtaXR0ZWRbYXRdLmZpcnN0KSAlIHBlcm1pdHRlZFthdF0uc3RlcCA9PSAwOwogICAgcHJpbnRmKCJsYW5lICVkOiAweCUw
NGxseCwgJXNcbiIsIGxhbmUsICh1bnNpZ25lZCBsb25nIGxvbmcpYml0cywgaXNfcGVybWl0dGVkID8gInBlcm1pdHRlZCIgOiAiV1JPTkciKTsKICAgIHJl
dHVybiAhaXNfcGVybWl0dGVkOwp9CgpzdGF0aWMgY29uc3QgdWludDY0X3QgTUFTSyA9IFVJTlQ2NF9NQVggPj4gKDY0IC0gMTYpLCBGSUxMSU5HU1tdID0g
eyAweGE1YTVhNWE1YTVhNWE1YTUsIDB4NWE1YTVhNWE1YTVhNWE1YSB9OwpzdGF0aWMgdWludDY0X3QgcmVzdWx0c1syXVtST1cgLSBSRVNVTFRdOwoKaW50
IG1haW4oaW50IGNvdW50LCBjaGFyICoqd29yZHMpIHsKICAgIEZJTEUgKmZpbGUgPSBjb3VudCA9PSAzID8gZm9wZW4od29yZHNbMl0sICJyYiIpIDogMDsK
ICAgIHJlcXVpcmUoIWZpbGUsICJmb3BlbiIpOwogICAgbW9kdWxlX3NpemUgPSBmcmVhZChtb2R1bGUsIDEsIHNpemVvZiBtb2R1bGUgLSAxLCBmaWxlKTsK
CiAgICAvKiBUd2ljZSwgc2luY2Ugb25seSB0d28gZmlsbGluZ3MgdGVsbCBhIHJlc3VsdCB0aGF0IHdhcyBuZXZlciB3cml0dGVuIGZyb20gYW55IGJpdHMu
ICovCiAgICBmb3IgKGludCBwYXNzID0gMDsgcGFzcyA8IDI7IHBhc3MrKykgewogICAgICAgIGZvciAoaW50IGNlbGwgPSAwOyBjZWxsIDwgUk9XUyAqIFJP
VzsgY2VsbCsrKQogICAgICAgICAgICBjZWxsc1tjZWxsXSA9IGNlbGwgJSBST1cgPCBSRVNVTFQgPyBhcmd1bWVudHNbY2VsbCAlIFJPV10gOiBGSUxMSU5H
U1twYXNzXTsKICAgICAgICBydW4od29yZHNbMV0pOwogICAgICAgIGlmIChtZW1jbXAoY2VsbHMsIGFyZ3VtZW50cywgc2l6ZW9mIGFyZ3VtZW50cykpIGZw
dXRzKCJ0aGUgYnVmZmVyIGlzIGRhbWFnZWRcbiIsIHN0ZGVyciksIGFib3J0KCk7CiAgICAgICAgZm9yIChpbnQgbGFuZSA9IDA7IGxhbmUgPCBST1cgLSBS
RVNVTFQ7IGxhbmUrKykgcmVzdWx0c1twYXNzXVtsYW5lXSA9IGNlbGxzW1JFU1VMVCArIGxhbmVdICYgTUFTSzsKICAgIH0KCiAgICBpbnQgZmFpbGVkID0g
MDsKICAgIGZvciAoaW50IGxhbmUgPSAwOyBsYW5lIDwgUk9XIC0gUkVTVUxUOyBsYW5lKyspIHsKICAgICAgICBpbnQgaXNfdW53cml0dGVuID0gcmVzdWx0
c1swXVtsYW5lXSA9PSAoRklMTElOR1NbMF0gJiBNQVNLKSAmJiByZXN1bHRzWzFdW2xhbmVdID09IChGSUxMSU5HU1sxXSAmIE1BU0spOwogICAgICAgIGlm
IChpc191bndyaXR0ZW4pIHByaW50ZigibGFuZSAlZDogbmV2ZXIgd3JpdHRlblxuIiwgbGFuZSk7CiAgICAgICAgZmFpbGVkIHw9IGlzX3Vud3JpdHRlbiB8
fCBpc193cm9uZyhsYW5lLCByZXN1bHRzWzBdW2xhbmVdKTsKICAgIH0KICAgIHJldHVybiBmYWlsZWQ7Cn0=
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
