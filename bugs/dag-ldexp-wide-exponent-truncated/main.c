/* Runs the compiled program on one input, and exits with 1 unless the result is permitted. */
#include <stdio.h>

/* The arguments and the result lie in memory end to end, little-endian. See harness.ll. */
void f0(void);
void call_f64_f64_i64(void (*program)(void), const void *arguments, void *result);

static const unsigned char arguments[] = { 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0xf0, 0xbf, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f, 0 };
static _Alignas(128) unsigned char result[8];

static unsigned long long lane(int index) {
    unsigned long long bits = 0;
    for (int bit = 0, at = index * 64; bit < 64; bit++, at++)
        bits |= (unsigned long long)(result[at / 8] >> at % 8 & 1) << bit;
    return bits;
}

static int within(unsigned long long bits, unsigned long long first, unsigned long long last) {
    return first <= bits && bits <= last;
}

static int wrong(int index, int permitted) {
    printf("lane %d: 0x%0*llx, %s\n", index, (64 + 3) / 4, lane(index), permitted ? "permitted" : "WRONG");
    return !permitted;
}

int main(void) {
    call_f64_f64_i64(f0, arguments, result);

    int failed = 0;
    failed |= wrong(0,
        within(lane(0), 0xfff0000000000000, 0xfff0000000000000));
    return failed;
}
