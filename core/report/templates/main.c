/* Runs the compiled program on one input, and exits with 1 unless the result is permitted. */
#include <stdio.h>
{%- if mxcsr_bits != 0 %}
#include <xmmintrin.h>
{%- endif %}

/* The arguments and the result lie in memory end to end, little-endian. See harness.ll. */
void {{ function }}(void);
void {{ caller }}(void (*program)(void), const void *arguments, void *result);

static const unsigned char arguments[] = { {% for byte in input %}{{ "{:#04x}"|format(byte) }}, {% endfor %}0 };
static _Alignas(128) unsigned char result[{{ result_bytes }}];

static unsigned long long lane(int index) {
    unsigned long long bits = 0;
    for (int bit = 0, at = index * {{ lane_bits }}; bit < {{ lane_bits }}; bit++, at++)
        bits |= (unsigned long long)(result[at / 8] >> at % 8 & 1) << bit;
    return bits;
}

static int within(unsigned long long bits, unsigned long long first, unsigned long long last) {
    return first <= bits && bits <= last;
}

static int wrong(int index, int permitted) {
    printf("lane %d: 0x%0*llx, %s\n", index, ({{ lane_bits }} + 3) / 4, lane(index), permitted ? "permitted" : "WRONG");
    return !permitted;
}

int main(void) {
{%- if mxcsr_bits != 0 %}
    /* The denormal mode that the source declares: 0x8000 flushes results, 0x40 operands. */
    _mm_setcsr(_mm_getcsr() | {{ "{:#x}"|format(mxcsr_bits) }});
{%- endif %}
    {{ caller }}({{ function }}, arguments, result);

    int failed = 0;
{%- for ranges in permitted %}
{%- let lane = loop.index0 %}
    failed |= wrong({{ lane }},
    {%- for range in ranges %}
        within(lane({{ lane }}), {{ "{:#x}"|format(range.first) }}, {{ "{:#x}"|format(range.last) }}){% if !loop.last %} ||{% endif %}
    {%- endfor %});
{%- endfor %}
    return failed;
}

