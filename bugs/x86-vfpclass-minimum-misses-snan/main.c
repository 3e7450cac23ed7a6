/* Runs the compiled program on one input, and exits with 1 unless the result is permitted. */
#include <stdint.h>
#include <stdio.h>

/* The arguments and the result lie in memory end to end, little-endian. See harness.ll. */
void f0(void);
void call_f32_f32_f32(void (*program)(void), const void *arguments, void *result);

static const unsigned char arguments[] = { 0x00, 0x00, 0xa0, 0xff, 0x00, 0x00, 0x00, 0x00, 0 };
static _Alignas(128) unsigned char result[4];

/* For each lane, the bits that the specification permits. */
static const struct { int lane; uint64_t first, last, step; } permitted[] = {
    { 0, 0xffe00000, 0xffe00000, 1 },
    { 0, 0x7fa00000, 0x7fa00000, 1 },
    { 0, 0x7fc00000, 0x7fc00000, 1 },
    { 0, 0x7fe00000, 0x7fe00000, 1 },
    { 0, 0xffa00000, 0xffa00000, 1 },
    { 0, 0xffc00000, 0xffc00000, 1 },
};

static int is_wrong(int lane, uint64_t bits) {
    int is_permitted = 0;
    for (size_t at = 0; at < sizeof permitted / sizeof *permitted; at++)
        is_permitted |= permitted[at].lane == lane && permitted[at].first <= bits && bits <= permitted[at].last
            && (bits - permitted[at].first) % permitted[at].step == 0;
    printf("lane %d: 0x%08llx, %s\n", lane, (unsigned long long)bits, is_permitted ? "permitted" : "WRONG");
    return !is_permitted;
}

int main(void) {
    call_f32_f32_f32(f0, arguments, result);

    int failed = 0;
    for (int lane = 0, at = 0; lane < 1; lane++) {
        uint64_t bits = 0;
        for (int bit = 0; bit < 32; bit++, at++) bits |= (uint64_t)(result[at / 8] >> at % 8 & 1) << bit;
        failed |= is_wrong(lane, bits);
    }
    return failed;
}
