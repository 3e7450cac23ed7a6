#!/bin/sh
# CUDA on NVIDIA H100 80GB HBM3 sm90: and(mov(cvt.rn(x)), 1) gives -32768 instead of 0 in lane 0 for x = <-0, +0>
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

.func (.param .align 4 .b8 result[4]) f0(.param .align 8 .b8 a0[8])
{
	.reg .u16 %byte;
	.reg .f32 %v0_0, %v0_1;
	.reg .f16 %v1_0, %v1_1;
	.reg .u16 %v2_0, %v2_1;
	.reg .u16 %v3_0, %v3_1;
	.reg .u16 %v4_0, %v4_1;
	ld.param.f32 %v0_0, [a0+0];
	ld.param.f32 %v0_1, [a0+4];
	mov.b16 %v3_0, 0x1;
	mov.b16 %v3_1, 0x1;
	cvt.rn.f16.f32 %v1_0, %v0_0;
	cvt.rn.f16.f32 %v1_1, %v0_1;
	mov.b16 %v2_0, %v1_0;
	mov.b16 %v2_1, %v1_1;
	and.b16 %v4_0, %v2_0, %v3_0;
	and.b16 %v4_1, %v2_1, %v3_1;
	st.param.b16 [result+0], %v4_0;
	st.param.b16 [result+2], %v4_1;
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
	mad.wide.u32 %row, %thread, 40, %row;
	ld.global.u32 %selector, [%row+0];
	setp.ne.u32 %is_another, %selector, 0;
	@%is_another bra $after0;
	{
	.param .align 4 .b8 result[4];
	.param .align 8 .b8 a0[8];
	ld.global.b64 %lane, [%row+8];
	st.param.b32 [a0+0], %lane;
	ld.global.b64 %lane, [%row+16];
	st.param.b32 [a0+4], %lane;
	call (result), f0, (a0);
	ld.param.b16 %lane, [result+0];
	st.global.b64 [%row+24], %lane;
	ld.param.b16 %lane, [result+2];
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
dCB1aW50NjRfdCBhcmd1bWVudHNbXSA9IHsgMHgwLCAweDgwMDAwMDAwLCAweDAsIH07CnN0YXRpYyB1aW50NjRfdCBjZWxsc1tST1dTICogUk9XXTsKCnN0
YXRpYyBfQWxpZ25hcyg4KSBjaGFyIG1vZHVsZVsxIDw8IDIyXTsKc3RhdGljIHNpemVfdCBtb2R1bGVfc2l6ZTsKCnN0YXRpYyB2b2lkIHJlcXVpcmUoaW50
IHN0YXR1cywgY29uc3QgY2hhciAqY2FsbCkgewogICAgaWYgKHN0YXR1cyA9PSAwKSByZXR1cm47CiAgICBmcHJpbnRmKHN0ZGVyciwgIiVzIGZhaWxzIHdp
dGggJWRcbiIsIGNhbGwsIHN0YXR1cyk7CiAgICBleGl0KDEyNSk7Cn0KI2RlZmluZSBETyguLi4pIHJlcXVpcmUoX19WQV9BUkdTX18sICNfX1ZBX0FSR1Nf
XykKCi8qIE5hbWVzIHRoZSBkZXZpY2UgYW5kIGl0cyBkcml2ZXIsIHdoaWNoIG11c3QgaGF2ZSB0aGUgdmVyc2lvbiBpbiBEUklWRVJfVkVSU0lPTiBpZiB0
aGF0IGlzIHNldC4gKi8Kc3RhdGljIHZvaWQgYW5ub3VuY2UoY29uc3QgY2hhciAqZGV2aWNlLCBjb25zdCBjaGFyICpkcml2ZXIpIHsKICAgIGNvbnN0IGNo
YXIgKnZlcnNpb24gPSBnZXRlbnYoIkRSSVZFUl9WRVJTSU9OIik7CiAgICBmcHJpbnRmKHN0ZGVyciwgIiVzLCAlc1xuIiwgZGV2aWNlLCBkcml2ZXIpOwog
ICAgaWYgKCF2ZXJzaW9uIHx8IHN0cnN0cihkcml2ZXIsIHZlcnNpb24pKSByZXR1cm47CiAgICBmcHJpbnRmKHN0ZGVyciwgInRoZSBkcml2ZXIgdGhhdCBz
aG93ZWQgdGhpcyBpcyAlczsgc2V0IERFVklDRSBvciBWS19JQ0RfRklMRU5BTUVTIHRvIHRyeSBhbm90aGVyXG4iLCB2ZXJzaW9uKTsKICAgIGV4aXQoMTI1
KTsKfQoKLyogQW4gQTEwMCBpcyBubyBBMTAuICovCnN0YXRpYyBpbnQgaGFzX2luX25hbWUoY29uc3QgY2hhciAqZGV2aWNlLCBjb25zdCBjaGFyICpwYXJ0
KSB7CiAgICBjb25zdCBjaGFyICplbmQgPSBzdHJzdHIoZGV2aWNlLCBwYXJ0KTsKICAgIHJldHVybiBlbmQgJiYgKGVuZCArPSBzdHJsZW4ocGFydCksICEq
cGFydCB8fCAhaXNkaWdpdChlbmRbLTFdKSB8fCAhaXNhbG51bSgqZW5kKSk7Cn0KCi8qIFRoZSBkcml2ZXIgQVBJLCBkZWNsYXJlZCBoZXJlIHNvIHRoYXQg
bm8gdG9vbGtpdCBpcyBuZWVkZWQuICovCmludCBjdUluaXQodW5zaWduZWQpLCBjdURyaXZlckdldFZlcnNpb24oaW50ICopLCBjdURldmljZUdldChpbnQg
KiwgaW50KSwgY3VEZXZpY2VHZXROYW1lKGNoYXIgKiwgaW50LCBpbnQpOwppbnQgY3VEZXZpY2VQcmltYXJ5Q3R4UmV0YWluKHZvaWQgKiosIGludCksIGN1
Q3R4U2V0Q3VycmVudCh2b2lkICopLCBjdUN0eFN5bmNocm9uaXplKHZvaWQpOwppbnQgY3VNb2R1bGVMb2FkRGF0YSh2b2lkICoqLCBjb25zdCB2b2lkICop
LCBjdU1vZHVsZUdldEZ1bmN0aW9uKHZvaWQgKiosIHZvaWQgKiwgY29uc3QgY2hhciAqKTsKaW50IGN1TWVtQWxsb2NfdjIodWludDY0X3QgKiwgc2l6ZV90
KTsKaW50IGN1TWVtY3B5SHRvRF92Mih1aW50NjRfdCwgY29uc3Qgdm9pZCAqLCBzaXplX3QpLCBjdU1lbWNweUR0b0hfdjIodm9pZCAqLCB1aW50NjRfdCwg
c2l6ZV90KTsKaW50IGN1TGF1bmNoS2VybmVsKHZvaWQgKiwgdW5zaWduZWQsIHVuc2lnbmVkLCB1bnNpZ25lZCwgdW5zaWduZWQsIHVuc2lnbmVkLCB1bnNp
Z25lZCwgdW5zaWduZWQsIHZvaWQgKiwgdm9pZCAqKiwgdm9pZCAqKik7CgpzdGF0aWMgdm9pZCBydW4oY29uc3QgY2hhciAqbmFtZSkgewogICAgaW50IGRl
dmljZSwgdmVyc2lvbiwgb3JkaW5hbCA9IDA7CiAgICBjaGFyIG93blsyNTZdLCBkcml2ZXJbOTZdLCBsaW5lWzQwOTZdLCAqbGlicmFyeSA9IDA7CiAgICBE
TyhjdUluaXQoMCkpOwogICAgZG8gewogICAgICAgIERPKGN1RGV2aWNlR2V0KCZkZXZpY2UsIG9yZGluYWwrKykpOwogICAgICAgIERPKGN1RGV2aWNlR2V0
TmFtZShvd24sIHNpemVvZiBvd24sIGRldmljZSkpOwogICAgfSB3aGlsZSAoIWhhc19pbl9uYW1lKG93biwgbmFtZSkpOwogICAgRE8oY3VEcml2ZXJHZXRW
ZXJzaW9uKCZ2ZXJzaW9uKSk7CiAgICAvKiBUaGUgZHJpdmVyJ3MgYnVpbGQgaXMgaW4gdGhlIG5hbWUgb2YgaXRzIGxpYnJhcnkuICovCiAgICBGSUxFICpt
YXBzID0gZm9wZW4oIi9wcm9jL3NlbGYvbWFwcyIsICJyIik7CiAgICB3aGlsZSAobWFwcyAmJiAhbGlicmFyeSAmJiBmZ2V0cyhsaW5lLCBzaXplb2YgbGlu
ZSwgbWFwcykpIGxpYnJhcnkgPSBzdHJzdHIobGluZSwgImxpYmN1ZGEuc28uIik7CiAgICBzbnByaW50Zihkcml2ZXIsIHNpemVvZiBkcml2ZXIsICJDVURB
ICVkLiVkICUuNDBzIiwgdmVyc2lvbiAvIDEwMDAsIHZlcnNpb24gJSAxMDAwIC8gMTAsIGxpYnJhcnkgPyBzdHJ0b2sobGlicmFyeSwgIlxuIikgOiAiIik7
CiAgICBhbm5vdW5jZShvd24sIGRyaXZlcik7CgogICAgdm9pZCAqY29udGV4dCwgKmxvYWRlZCwgKmtlcm5lbDsKICAgIHVpbnQ2NF90IGJ1ZmZlcjsKICAg
IERPKGN1RGV2aWNlUHJpbWFyeUN0eFJldGFpbigmY29udGV4dCwgZGV2aWNlKSk7CiAgICBETyhjdUN0eFNldEN1cnJlbnQoY29udGV4dCkpOwogICAgRE8o
Y3VNb2R1bGVMb2FkRGF0YSgmbG9hZGVkLCBtb2R1bGUpKTsKICAgIERPKGN1TW9kdWxlR2V0RnVuY3Rpb24oJmtlcm5lbCwgbG9hZGVkLCAicnVuIikpOwog
ICAgRE8oY3VNZW1BbGxvY192MigmYnVmZmVyLCBzaXplb2YgY2VsbHMpKTsKICAgIERPKGN1TWVtY3B5SHRvRF92MihidWZmZXIsIGNlbGxzLCBzaXplb2Yg
Y2VsbHMpKTsKICAgIGlmIChjdUxhdW5jaEtlcm5lbChrZXJuZWwsIDEsIDEsIDEsIFJPV1MsIDEsIDEsIDAsIDAsICYodm9pZCAqKXsgJmJ1ZmZlciB9LCAw
KSB8fCBjdUN0eFN5bmNocm9uaXplKCkpIGFib3J0KCk7CiAgICBETyhjdU1lbWNweUR0b0hfdjIoY2VsbHMsIGJ1ZmZlciwgc2l6ZW9mIGNlbGxzKSk7Cn0K
Ci8qIEZvciBlYWNoIGxhbmUsIHRoZSBiaXRzIHRoYXQgdGhlIHNwZWNpZmljYXRpb24gcGVybWl0cy4gKi8Kc3RhdGljIGNvbnN0IHN0cnVjdCB7IGludCBs
YW5lOyB1aW50NjRfdCBmaXJzdCwgbGFzdCwgc3RlcDsgfSBwZXJtaXR0ZWRbXSA9IHsKICAgIHsgMCwgMHgwLCAweDAsIDEgfSwKICAgIHsgMSwgMHgwLCAw
eDAsIDEgfSwKfTsKCnN0YXRpYyBpbnQgaXNfd3JvbmcoaW50IGxhbmUsIHVpbnQ2NF90IGJpdHMpIHsKICAgIGludCBpc19wZXJtaXR0ZWQgPSAwOwogICAg
Zm9yIChzaXplX3QgYXQgPSAwOyBhdCA8IHNpemVvZiBwZXJtaXR0ZWQgLyBzaXplb2YgKnBlcm1pdHRlZDsgYXQrKykKICAgICAgICBpc19wZXJtaXR0ZWQg
fD0gcGVybWl0dGVkW2F0XS5sYW5lID09IGxhbmUgJiYgcGVybWl0dGVkW2F0XS5maXJzdCA8PSBiaXRzICYmIGJpdHMgPD0gcGVybWl0dGVkW2F0XS5sYXN0
CiAgICAgICAgICAgICYmIChiaXRzIC0gcGVybWl0dGVkW2F0XS5maXJzdCkgJSBwZXJtaXR0ZWRbYXRdLnN0ZXAgPT0gMDsKICAgIHByaW50ZigibGFuZSAl
ZDogMHglMDRsbHgsICVzXG4iLCBsYW5lLCAodW5zaWduZWQgbG9uZyBsb25nKWJpdHMsIGlzX3Blcm1pdHRlZCA/ICJwZXJtaXR0ZWQiIDogIldST05HIik7
CiAgICByZXR1cm4gIWlzX3Blcm1pdHRlZDsKfQoKc3RhdGljIGNvbnN0IHVpbnQ2NF90IE1BU0sgPSBVSU5UNjRfTUFYID4+ICg2NCAtIDE2KSwgRklMTElO
R1NbXSA9IHsgMHhhNWE1YTVhNWE1YTVhNWE1LCAweDVhNWE1YTVhNWE1YTVhNWEgfTsKc3RhdGljIHVpbnQ2NF90IHJlc3VsdHNbMl1bUk9XIC0gUkVTVUxU
XTsKCmludCBtYWluKGludCBjb3VudCwgY2hhciAqKndvcmRzKSB7CiAgICBGSUxFICpmaWxlID0gY291bnQgPT0gMyA/IGZvcGVuKHdvcmRzWzJdLCAicmIi
KSA6IDA7CiAgICByZXF1aXJlKCFmaWxlLCAiZm9wZW4iKTsKICAgIG1vZHVsZV9zaXplID0gZnJlYWQobW9kdWxlLCAxLCBzaXplb2YgbW9kdWxlIC0gMSwg
ZmlsZSk7CgogICAgLyogVHdpY2UsIHNpbmNlIG9ubHkgdHdvIGZpbGxpbmdzIHRlbGwgYSByZXN1bHQgdGhhdCB3YXMgbmV2ZXIgd3JpdHRlbiBmcm9tIGFu
eSBiaXRzLiAqLwogICAgZm9yIChpbnQgcGFzcyA9IDA7IHBhc3MgPCAyOyBwYXNzKyspIHsKICAgICAgICBmb3IgKGludCBjZWxsID0gMDsgY2VsbCA8IFJP
V1MgKiBST1c7IGNlbGwrKykKICAgICAgICAgICAgY2VsbHNbY2VsbF0gPSBjZWxsICUgUk9XIDwgUkVTVUxUID8gYXJndW1lbnRzW2NlbGwgJSBST1ddIDog
RklMTElOR1NbcGFzc107CiAgICAgICAgcnVuKHdvcmRzWzFdKTsKICAgICAgICBpZiAobWVtY21wKGNlbGxzLCBhcmd1bWVudHMsIHNpemVvZiBhcmd1bWVu
dHMpKSBmcHV0cygidGhlIGJ1ZmZlciBpcyBkYW1hZ2VkXG4iLCBzdGRlcnIpLCBhYm9ydCgpOwogICAgICAgIGZvciAoaW50IGxhbmUgPSAwOyBsYW5lIDwg
Uk9XIC0gUkVTVUxUOyBsYW5lKyspIHJlc3VsdHNbcGFzc11bbGFuZV0gPSBjZWxsc1tSRVNVTFQgKyBsYW5lXSAmIE1BU0s7CiAgICB9CgogICAgaW50IGZh
aWxlZCA9IDA7CiAgICBmb3IgKGludCBsYW5lID0gMDsgbGFuZSA8IFJPVyAtIFJFU1VMVDsgbGFuZSsrKSB7CiAgICAgICAgaW50IGlzX3Vud3JpdHRlbiA9
IHJlc3VsdHNbMF1bbGFuZV0gPT0gKEZJTExJTkdTWzBdICYgTUFTSykgJiYgcmVzdWx0c1sxXVtsYW5lXSA9PSAoRklMTElOR1NbMV0gJiBNQVNLKTsKICAg
ICAgICBpZiAoaXNfdW53cml0dGVuKSBwcmludGYoImxhbmUgJWQ6IG5ldmVyIHdyaXR0ZW5cbiIsIGxhbmUpOwogICAgICAgIGZhaWxlZCB8PSBpc191bndy
aXR0ZW4gfHwgaXNfd3JvbmcobGFuZSwgcmVzdWx0c1swXVtsYW5lXSk7CiAgICB9CiAgICByZXR1cm4gZmFpbGVkOwp9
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
