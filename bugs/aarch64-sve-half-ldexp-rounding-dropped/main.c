/* Reads the bytes of the compiled program's result, and exits with 1 unless it is permitted. */
#include <stdint.h>
#include <stdio.h>

static _Alignas(128) unsigned char result[4];

/* For each lane, the bits that the specification permits. */
static const struct { int lane; uint64_t first, last, step; } permitted[] = {
    { 0, 0xff800000, 0xff800000, 1 },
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
    if (fread(result, sizeof result, 1, stdin) != 1) return 125;

    int failed = 0;
    for (int lane = 0, at = 0; lane < 1; lane++) {
        uint64_t bits = 0;
        for (int bit = 0; bit < 32; bit++, at++) bits |= (uint64_t)(result[at / 8] >> at % 8 & 1) << bit;
        failed |= is_wrong(lane, bits);
    }
    return failed;
}
