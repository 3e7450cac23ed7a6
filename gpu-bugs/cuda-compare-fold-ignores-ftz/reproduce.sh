#!/bin/sh
# ptxas: setp.gt.ftz(cvt.sat(x), -1e-45) gives true instead of false for x = +0 (with flushing)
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
ptxas_path=$(tool PTXAS 13.0 ptxas) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ptx <<'END-OF-FILE'
.version 7.0
.target sm_53
.address_size 64

.func (.param .b32 result) f0(.param .f32 a0)
{
	.reg .u16 %byte;
	.reg .f32 %v0_0;
	.reg .f32 %v1_0;
	.reg .f32 %v2_0;
	.reg .pred %v3_0;
	ld.param.f32 %v0_0, [a0+0];
	mov.b32 %v2_0, 0x80000001;
	cvt.sat.f32.f32 %v1_0, %v0_0;
	setp.gt.ftz.f32 %v3_0, %v1_0, %v2_0;
	selp.u16 %byte, 1, 0, %v3_0;
	st.param.b8 [result+0], %byte;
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
	mad.wide.u32 %row, %thread, 24, %row;
	ld.global.u32 %selector, [%row+0];
	setp.ne.u32 %is_another, %selector, 0;
	@%is_another bra $after0;
	{
	.param .b32 result;
	.param .f32 a0;
	ld.global.b64 %lane, [%row+8];
	st.param.b32 [a0+0], %lane;
	call (result), f0, (a0);
	ld.param.b32 %lane, [result+0];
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
dCB1aW50NjRfdCBhcmd1bWVudHNbXSA9IHsgMHgwLCAweDAsIH07CnN0YXRpYyB1aW50NjRfdCBjZWxsc1tST1dTICogUk9XXTsKCnN0YXRpYyBfQWxpZ25h
cyg4KSBjaGFyIG1vZHVsZVsxIDw8IDIyXTsKc3RhdGljIHNpemVfdCBtb2R1bGVfc2l6ZTsKCnN0YXRpYyB2b2lkIHJlcXVpcmUoaW50IHN0YXR1cywgY29u
c3QgY2hhciAqY2FsbCkgewogICAgaWYgKHN0YXR1cyA9PSAwKSByZXR1cm47CiAgICBmcHJpbnRmKHN0ZGVyciwgIiVzIGZhaWxzIHdpdGggJWRcbiIsIGNh
bGwsIHN0YXR1cyk7CiAgICBleGl0KDEyNSk7Cn0KI2RlZmluZSBETyguLi4pIHJlcXVpcmUoX19WQV9BUkdTX18sICNfX1ZBX0FSR1NfXykKCi8qIE5hbWVz
IHRoZSBkZXZpY2UgYW5kIGl0cyBkcml2ZXIsIHdoaWNoIG11c3QgaGF2ZSB0aGUgdmVyc2lvbiBpbiBEUklWRVJfVkVSU0lPTiBpZiB0aGF0IGlzIHNldC4g
Ki8Kc3RhdGljIHZvaWQgYW5ub3VuY2UoY29uc3QgY2hhciAqZGV2aWNlLCBjb25zdCBjaGFyICpkcml2ZXIpIHsKICAgIGNvbnN0IGNoYXIgKnZlcnNpb24g
PSBnZXRlbnYoIkRSSVZFUl9WRVJTSU9OIik7CiAgICBmcHJpbnRmKHN0ZGVyciwgIiVzLCAlc1xuIiwgZGV2aWNlLCBkcml2ZXIpOwogICAgaWYgKCF2ZXJz
aW9uIHx8IHN0cnN0cihkcml2ZXIsIHZlcnNpb24pKSByZXR1cm47CiAgICBmcHJpbnRmKHN0ZGVyciwgInRoZSBkcml2ZXIgdGhhdCBzaG93ZWQgdGhpcyBp
cyAlczsgc2V0IERFVklDRSBvciBWS19JQ0RfRklMRU5BTUVTIHRvIHRyeSBhbm90aGVyXG4iLCB2ZXJzaW9uKTsKICAgIGV4aXQoMTI1KTsKfQoKLyogQW4g
QTEwMCBpcyBubyBBMTAuICovCnN0YXRpYyBpbnQgaGFzX2luX25hbWUoY29uc3QgY2hhciAqZGV2aWNlLCBjb25zdCBjaGFyICpwYXJ0KSB7CiAgICBjb25z
dCBjaGFyICplbmQgPSBzdHJzdHIoZGV2aWNlLCBwYXJ0KTsKICAgIHJldHVybiBlbmQgJiYgKGVuZCArPSBzdHJsZW4ocGFydCksICEqcGFydCB8fCAhaXNk
aWdpdChlbmRbLTFdKSB8fCAhaXNhbG51bSgqZW5kKSk7Cn0KCi8qIFRoZSBkcml2ZXIgQVBJLCBkZWNsYXJlZCBoZXJlIHNvIHRoYXQgbm8gdG9vbGtpdCBp
cyBuZWVkZWQuICovCmludCBjdUluaXQodW5zaWduZWQpLCBjdURyaXZlckdldFZlcnNpb24oaW50ICopLCBjdURldmljZUdldChpbnQgKiwgaW50KSwgY3VE
ZXZpY2VHZXROYW1lKGNoYXIgKiwgaW50LCBpbnQpOwppbnQgY3VEZXZpY2VQcmltYXJ5Q3R4UmV0YWluKHZvaWQgKiosIGludCksIGN1Q3R4U2V0Q3VycmVu
dCh2b2lkICopLCBjdUN0eFN5bmNocm9uaXplKHZvaWQpOwppbnQgY3VNb2R1bGVMb2FkRGF0YSh2b2lkICoqLCBjb25zdCB2b2lkICopLCBjdU1vZHVsZUdl
dEZ1bmN0aW9uKHZvaWQgKiosIHZvaWQgKiwgY29uc3QgY2hhciAqKTsKaW50IGN1TWVtQWxsb2NfdjIodWludDY0X3QgKiwgc2l6ZV90KTsKaW50IGN1TWVt
Y3B5SHRvRF92Mih1aW50NjRfdCwgY29uc3Qgdm9pZCAqLCBzaXplX3QpLCBjdU1lbWNweUR0b0hfdjIodm9pZCAqLCB1aW50NjRfdCwgc2l6ZV90KTsKaW50
IGN1TGF1bmNoS2VybmVsKHZvaWQgKiwgdW5zaWduZWQsIHVuc2lnbmVkLCB1bnNpZ25lZCwgdW5zaWduZWQsIHVuc2lnbmVkLCB1bnNpZ25lZCwgdW5zaWdu
ZWQsIHZvaWQgKiwgdm9pZCAqKiwgdm9pZCAqKik7CgpzdGF0aWMgdm9pZCBydW4oY29uc3QgY2hhciAqbmFtZSkgewogICAgaW50IGRldmljZSwgdmVyc2lv
biwgb3JkaW5hbCA9IDA7CiAgICBjaGFyIG93blsyNTZdLCBkcml2ZXJbOTZdLCBsaW5lWzQwOTZdLCAqbGlicmFyeSA9IDA7CiAgICBETyhjdUluaXQoMCkp
OwogICAgZG8gewogICAgICAgIERPKGN1RGV2aWNlR2V0KCZkZXZpY2UsIG9yZGluYWwrKykpOwogICAgICAgIERPKGN1RGV2aWNlR2V0TmFtZShvd24sIHNp
emVvZiBvd24sIGRldmljZSkpOwogICAgfSB3aGlsZSAoIWhhc19pbl9uYW1lKG93biwgbmFtZSkpOwogICAgRE8oY3VEcml2ZXJHZXRWZXJzaW9uKCZ2ZXJz
aW9uKSk7CiAgICAvKiBUaGUgZHJpdmVyJ3MgYnVpbGQgaXMgaW4gdGhlIG5hbWUgb2YgaXRzIGxpYnJhcnkuICovCiAgICBGSUxFICptYXBzID0gZm9wZW4o
Ii9wcm9jL3NlbGYvbWFwcyIsICJyIik7CiAgICB3aGlsZSAobWFwcyAmJiAhbGlicmFyeSAmJiBmZ2V0cyhsaW5lLCBzaXplb2YgbGluZSwgbWFwcykpIGxp
YnJhcnkgPSBzdHJzdHIobGluZSwgImxpYmN1ZGEuc28uIik7CiAgICBzbnByaW50Zihkcml2ZXIsIHNpemVvZiBkcml2ZXIsICJDVURBICVkLiVkICUuNDBz
IiwgdmVyc2lvbiAvIDEwMDAsIHZlcnNpb24gJSAxMDAwIC8gMTAsIGxpYnJhcnkgPyBzdHJ0b2sobGlicmFyeSwgIlxuIikgOiAiIik7CiAgICBhbm5vdW5j
ZShvd24sIGRyaXZlcik7CgogICAgdm9pZCAqY29udGV4dCwgKmxvYWRlZCwgKmtlcm5lbDsKICAgIHVpbnQ2NF90IGJ1ZmZlcjsKICAgIERPKGN1RGV2aWNl
UHJpbWFyeUN0eFJldGFpbigmY29udGV4dCwgZGV2aWNlKSk7CiAgICBETyhjdUN0eFNldEN1cnJlbnQoY29udGV4dCkpOwogICAgRE8oY3VNb2R1bGVMb2Fk
RGF0YSgmbG9hZGVkLCBtb2R1bGUpKTsKICAgIERPKGN1TW9kdWxlR2V0RnVuY3Rpb24oJmtlcm5lbCwgbG9hZGVkLCAicnVuIikpOwogICAgRE8oY3VNZW1B
bGxvY192MigmYnVmZmVyLCBzaXplb2YgY2VsbHMpKTsKICAgIERPKGN1TWVtY3B5SHRvRF92MihidWZmZXIsIGNlbGxzLCBzaXplb2YgY2VsbHMpKTsKICAg
IGlmIChjdUxhdW5jaEtlcm5lbChrZXJuZWwsIDEsIDEsIDEsIFJPV1MsIDEsIDEsIDAsIDAsICYodm9pZCAqKXsgJmJ1ZmZlciB9LCAwKSB8fCBjdUN0eFN5
bmNocm9uaXplKCkpIGFib3J0KCk7CiAgICBETyhjdU1lbWNweUR0b0hfdjIoY2VsbHMsIGJ1ZmZlciwgc2l6ZW9mIGNlbGxzKSk7Cn0KCi8qIEZvciBlYWNo
IGxhbmUsIHRoZSBiaXRzIHRoYXQgdGhlIHNwZWNpZmljYXRpb24gcGVybWl0cy4gKi8Kc3RhdGljIGNvbnN0IHN0cnVjdCB7IGludCBsYW5lOyB1aW50NjRf
dCBmaXJzdCwgbGFzdCwgc3RlcDsgfSBwZXJtaXR0ZWRbXSA9IHsKICAgIHsgMCwgMHgwLCAweDAsIDEgfSwKfTsKCnN0YXRpYyBpbnQgaXNfd3JvbmcoaW50
IGxhbmUsIHVpbnQ2NF90IGJpdHMpIHsKICAgIGludCBpc19wZXJtaXR0ZWQgPSAwOwogICAgZm9yIChzaXplX3QgYXQgPSAwOyBhdCA8IHNpemVvZiBwZXJt
aXR0ZWQgLyBzaXplb2YgKnBlcm1pdHRlZDsgYXQrKykKICAgICAgICBpc19wZXJtaXR0ZWQgfD0gcGVybWl0dGVkW2F0XS5sYW5lID09IGxhbmUgJiYgcGVy
bWl0dGVkW2F0XS5maXJzdCA8PSBiaXRzICYmIGJpdHMgPD0gcGVybWl0dGVkW2F0XS5sYXN0CiAgICAgICAgICAgICYmIChiaXRzIC0gcGVybWl0dGVkW2F0
XS5maXJzdCkgJSBwZXJtaXR0ZWRbYXRdLnN0ZXAgPT0gMDsKICAgIHByaW50ZigibGFuZSAlZDogMHglMDFsbHgsICVzXG4iLCBsYW5lLCAodW5zaWduZWQg
bG9uZyBsb25nKWJpdHMsIGlzX3Blcm1pdHRlZCA/ICJwZXJtaXR0ZWQiIDogIldST05HIik7CiAgICByZXR1cm4gIWlzX3Blcm1pdHRlZDsKfQoKc3RhdGlj
IGNvbnN0IHVpbnQ2NF90IE1BU0sgPSBVSU5UNjRfTUFYID4+ICg2NCAtIDEpLCBGSUxMSU5HU1tdID0geyAweGE1YTVhNWE1YTVhNWE1YTUsIDB4NWE1YTVh
NWE1YTVhNWE1YSB9OwpzdGF0aWMgdWludDY0X3QgcmVzdWx0c1syXVtST1cgLSBSRVNVTFRdOwoKaW50IG1haW4oaW50IGNvdW50LCBjaGFyICoqd29yZHMp
IHsKICAgIEZJTEUgKmZpbGUgPSBjb3VudCA9PSAzID8gZm9wZW4od29yZHNbMl0sICJyYiIpIDogMDsKICAgIHJlcXVpcmUoIWZpbGUsICJmb3BlbiIpOwog
ICAgbW9kdWxlX3NpemUgPSBmcmVhZChtb2R1bGUsIDEsIHNpemVvZiBtb2R1bGUgLSAxLCBmaWxlKTsKCiAgICAvKiBUd2ljZSwgc2luY2Ugb25seSB0d28g
ZmlsbGluZ3MgdGVsbCBhIHJlc3VsdCB0aGF0IHdhcyBuZXZlciB3cml0dGVuIGZyb20gYW55IGJpdHMuICovCiAgICBmb3IgKGludCBwYXNzID0gMDsgcGFz
cyA8IDI7IHBhc3MrKykgewogICAgICAgIGZvciAoaW50IGNlbGwgPSAwOyBjZWxsIDwgUk9XUyAqIFJPVzsgY2VsbCsrKQogICAgICAgICAgICBjZWxsc1tj
ZWxsXSA9IGNlbGwgJSBST1cgPCBSRVNVTFQgPyBhcmd1bWVudHNbY2VsbCAlIFJPV10gOiBGSUxMSU5HU1twYXNzXTsKICAgICAgICBydW4od29yZHNbMV0p
OwogICAgICAgIGlmIChtZW1jbXAoY2VsbHMsIGFyZ3VtZW50cywgc2l6ZW9mIGFyZ3VtZW50cykpIGZwdXRzKCJ0aGUgYnVmZmVyIGlzIGRhbWFnZWRcbiIs
IHN0ZGVyciksIGFib3J0KCk7CiAgICAgICAgZm9yIChpbnQgbGFuZSA9IDA7IGxhbmUgPCBST1cgLSBSRVNVTFQ7IGxhbmUrKykgcmVzdWx0c1twYXNzXVts
YW5lXSA9IGNlbGxzW1JFU1VMVCArIGxhbmVdICYgTUFTSzsKICAgIH0KCiAgICBpbnQgZmFpbGVkID0gMDsKICAgIGZvciAoaW50IGxhbmUgPSAwOyBsYW5l
IDwgUk9XIC0gUkVTVUxUOyBsYW5lKyspIHsKICAgICAgICBpbnQgaXNfdW53cml0dGVuID0gcmVzdWx0c1swXVtsYW5lXSA9PSAoRklMTElOR1NbMF0gJiBN
QVNLKSAmJiByZXN1bHRzWzFdW2xhbmVdID09IChGSUxMSU5HU1sxXSAmIE1BU0spOwogICAgICAgIGlmIChpc191bndyaXR0ZW4pIHByaW50ZigibGFuZSAl
ZDogbmV2ZXIgd3JpdHRlblxuIiwgbGFuZSk7CiAgICAgICAgZmFpbGVkIHw9IGlzX3Vud3JpdHRlbiB8fCBpc193cm9uZyhsYW5lLCByZXN1bHRzWzBdW2xh
bmVdKTsKICAgIH0KICAgIHJldHVybiBmYWlsZWQ7Cn0=
END-OF-FILE

"$ptxas_path" -arch=sm_90 0-source.ptx -o 1-ptxas.cubin || exit 125
"${CC:-cc}" host.c ${LDFLAGS:-} -l:libcuda.so.1 -o host || exit 125
device='NVIDIA H100 80GB HBM3' || exit 125
# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
[ -n "${DEVICE+set}${VK_ICD_FILENAMES-}${VK_DRIVER_FILES-}${OCL_ICD_VENDORS-}" ] || export DRIVER_VERSION=580.178.04 || exit 125

./host "${DEVICE-$device}" 1-ptxas.cubin
case $? in
0) right "the device gives a permitted result" ;;
1) wrong "the device gives a forbidden result" ;;
*) cannot_tell "the device does not run it" ;;
esac
