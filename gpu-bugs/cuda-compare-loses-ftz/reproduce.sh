#!/bin/sh
# CUDA on NVIDIA H100 80GB HBM3 sm90: selp(setp.eq.ftz(x, y), -1.0, 0.0) gives +0 instead of -1.0 for x = 1e-45, y = +0 (with flushing)
# Exits with 1 if the fault is there, with 0 if the result is shown to be right, and otherwise with 125.
set -u

right() { echo "right: $*" && exit 0; }
wrong() { echo "wrong: $*" && exit 1; }
cannot_tell() { echo "cannot tell: $*" >&2 && exit 125; }

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ptx <<'END-OF-FILE'
.version 7.0
.target sm_53
.address_size 64

.func (.param .f32 result) f0(.param .f32 a0, .param .f32 a1)
{
	.reg .u16 %byte;
	.reg .f32 %v0_0;
	.reg .f32 %v1_0;
	.reg .pred %v2_0;
	.reg .f32 %v3_0;
	.reg .f32 %v4_0;
	.reg .f32 %v5_0;
	ld.param.f32 %v0_0, [a0+0];
	ld.param.f32 %v1_0, [a1+0];
	mov.b32 %v3_0, 0xbf800000;
	mov.b32 %v4_0, 0x0;
	setp.eq.ftz.f32 %v2_0, %v0_0, %v1_0;
	selp.f32 %v5_0, %v3_0, %v4_0, %v2_0;
	st.param.f32 [result+0], %v5_0;
	ret;
}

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
	mad.wide.u32 %row, %thread, 32, %row;
	ld.global.u32 %selector, [%row+0];
	setp.ne.u32 %is_another, %selector, 3;
	@%is_another bra $after0;
	{
	.param .f32 result;
	.param .f32 a0;
	.param .f32 a1;
	ld.global.b64 %lane, [%row+8];
	st.param.b32 [a0+0], %lane;
	ld.global.b64 %lane, [%row+16];
	st.param.b32 [a1+0], %lane;
	call (result), f0, (a0, a1);
	ld.param.b32 %lane, [result+0];
	st.global.b64 [%row+24], %lane;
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
cyByZXN1bHQsIGEgbGFuZSBpbiBlYWNoLiAqLwplbnVtIHsgUk9XUyA9IDE2LCBSRVNVTFQgPSAzLCBST1cgPSBSRVNVTFQgKyAxIH07CnN0YXRpYyBjb25z
dCB1aW50NjRfdCBhcmd1bWVudHNbXSA9IHsgMHgzLCAweDEsIDB4MCwgfTsKc3RhdGljIHVpbnQ2NF90IGNlbGxzW1JPV1MgKiBST1ddOwoKc3RhdGljIF9B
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
bnQ2NF90IGZpcnN0LCBsYXN0LCBzdGVwOyB9IHBlcm1pdHRlZFtdID0gewogICAgeyAwLCAweGJmODAwMDAwLCAweGJmODAwMDAwLCAxIH0sCn07CgpzdGF0
aWMgaW50IGlzX3dyb25nKGludCBsYW5lLCB1aW50NjRfdCBiaXRzKSB7CiAgICBpbnQgaXNfcGVybWl0dGVkID0gMDsKICAgIGZvciAoc2l6ZV90IGF0ID0g
MDsgYXQgPCBzaXplb2YgcGVybWl0dGVkIC8gc2l6ZW9mICpwZXJtaXR0ZWQ7IGF0KyspCiAgICAgICAgaXNfcGVybWl0dGVkIHw9IHBlcm1pdHRlZFthdF0u
bGFuZSA9PSBsYW5lICYmIHBlcm1pdHRlZFthdF0uZmlyc3QgPD0gYml0cyAmJiBiaXRzIDw9IHBlcm1pdHRlZFthdF0ubGFzdAogICAgICAgICAgICAmJiAo
Yml0cyAtIHBlcm1pdHRlZFthdF0uZmlyc3QpICUgcGVybWl0dGVkW2F0XS5zdGVwID09IDA7CiAgICBwcmludGYoImxhbmUgJWQ6IDB4JTA4bGx4LCAlc1xu
IiwgbGFuZSwgKHVuc2lnbmVkIGxvbmcgbG9uZyliaXRzLCBpc19wZXJtaXR0ZWQgPyAicGVybWl0dGVkIiA6ICJXUk9ORyIpOwogICAgcmV0dXJuICFpc19w
ZXJtaXR0ZWQ7Cn0KCnN0YXRpYyBjb25zdCB1aW50NjRfdCBNQVNLID0gVUlOVDY0X01BWCA+PiAoNjQgLSAzMiksIEZJTExJTkdTW10gPSB7IDB4YTVhNWE1
YTVhNWE1YTVhNSwgMHg1YTVhNWE1YTVhNWE1YTVhIH07CnN0YXRpYyB1aW50NjRfdCByZXN1bHRzWzJdW1JPVyAtIFJFU1VMVF07CgppbnQgbWFpbihpbnQg
Y291bnQsIGNoYXIgKip3b3JkcykgewogICAgRklMRSAqZmlsZSA9IGNvdW50ID09IDMgPyBmb3Blbih3b3Jkc1syXSwgInJiIikgOiAwOwogICAgcmVxdWly
ZSghZmlsZSwgImZvcGVuIik7CiAgICBtb2R1bGVfc2l6ZSA9IGZyZWFkKG1vZHVsZSwgMSwgc2l6ZW9mIG1vZHVsZSAtIDEsIGZpbGUpOwoKICAgIC8qIFR3
aWNlLCBzaW5jZSBvbmx5IHR3byBmaWxsaW5ncyB0ZWxsIGEgcmVzdWx0IHRoYXQgd2FzIG5ldmVyIHdyaXR0ZW4gZnJvbSBhbnkgYml0cy4gKi8KICAgIGZv
ciAoaW50IHBhc3MgPSAwOyBwYXNzIDwgMjsgcGFzcysrKSB7CiAgICAgICAgZm9yIChpbnQgY2VsbCA9IDA7IGNlbGwgPCBST1dTICogUk9XOyBjZWxsKysp
CiAgICAgICAgICAgIGNlbGxzW2NlbGxdID0gY2VsbCAlIFJPVyA8IFJFU1VMVCA/IGFyZ3VtZW50c1tjZWxsICUgUk9XXSA6IEZJTExJTkdTW3Bhc3NdOwog
ICAgICAgIHJ1bih3b3Jkc1sxXSk7CiAgICAgICAgaWYgKG1lbWNtcChjZWxscywgYXJndW1lbnRzLCBzaXplb2YgYXJndW1lbnRzKSkgZnB1dHMoInRoZSBi
dWZmZXIgaXMgZGFtYWdlZFxuIiwgc3RkZXJyKSwgYWJvcnQoKTsKICAgICAgICBmb3IgKGludCBsYW5lID0gMDsgbGFuZSA8IFJPVyAtIFJFU1VMVDsgbGFu
ZSsrKSByZXN1bHRzW3Bhc3NdW2xhbmVdID0gY2VsbHNbUkVTVUxUICsgbGFuZV0gJiBNQVNLOwogICAgfQoKICAgIGludCBmYWlsZWQgPSAwOwogICAgZm9y
IChpbnQgbGFuZSA9IDA7IGxhbmUgPCBST1cgLSBSRVNVTFQ7IGxhbmUrKykgewogICAgICAgIGludCBpc191bndyaXR0ZW4gPSByZXN1bHRzWzBdW2xhbmVd
ID09IChGSUxMSU5HU1swXSAmIE1BU0spICYmIHJlc3VsdHNbMV1bbGFuZV0gPT0gKEZJTExJTkdTWzFdICYgTUFTSyk7CiAgICAgICAgaWYgKGlzX3Vud3Jp
dHRlbikgcHJpbnRmKCJsYW5lICVkOiBuZXZlciB3cml0dGVuXG4iLCBsYW5lKTsKICAgICAgICBmYWlsZWQgfD0gaXNfdW53cml0dGVuIHx8IGlzX3dyb25n
KGxhbmUsIHJlc3VsdHNbMF1bbGFuZV0pOwogICAgfQogICAgcmV0dXJuIGZhaWxlZDsKfQ==
END-OF-FILE

"${CC:-cc}" host.c ${LDFLAGS:-} -l:libcuda.so.1 -o host || exit 125
device='NVIDIA H100 80GB HBM3' || exit 125
# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
[ -n "${DEVICE+set}${VK_ICD_FILENAMES-}${VK_DRIVER_FILES-}${OCL_ICD_VENDORS-}" ] || export DRIVER_VERSION=580.178.04 || exit 125

./host "${DEVICE-$device}" 0-source.ptx
case $? in
0) right "the device gives a permitted result" ;;
1) wrong "the device gives a forbidden result" ;;
*) cannot_tell "the device does not run it" ;;
esac
