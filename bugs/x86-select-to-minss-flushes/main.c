/* Runs the compiled program on one input, and exits with 1 unless the result is permitted. */
#include <stdint.h>
#include <stdio.h>
#include <xmmintrin.h>

/* The arguments and the result lie in memory end to end, little-endian. See harness.ll. */
void f0(void);
void call_f32_f32_f32(void (*program)(void), const void *arguments, void *result);

static const unsigned char arguments[] = { 0x01, 0x00, 0x00, 0x80, 0x00, 0x00, 0x00, 0x00, 0 };
static _Alignas(128) unsigned char result[4];

/* For each lane, the bits that the specification permits. */
static const struct { int lane; uint64_t first, last, step; } permitted[] = {
    { 0, 0x80000001, 0x80000001, 1 },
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
    /* The denormal mode that the source declares: 0x8000 flushes results, 0x40 operands. */
    _mm_setcsr(_mm_getcsr() | 0x8040);
    call_f32_f32_f32(f0, arguments, result);

    int failed = 0;
    for (int lane = 0, at = 0; lane < 1; lane++) {
        uint64_t bits = 0;
        for (int bit = 0; bit < 32; bit++, at++) bits |= (uint64_t)(result[at / 8] >> at % 8 & 1) << bit;
        failed |= is_wrong(lane, bits);
    }
    return failed;
}
