{% if is_emulated -%}
/* Reads the bytes of the compiled program's result, and exits with 1 unless it is permitted. */
{%- else -%}
/* Runs the compiled program on one input, and exits with 1 unless the result is permitted. */
{%- endif %}
#include <stdint.h>
#include <stdio.h>
{%- if mxcsr_bits != 0 %}
#include <xmmintrin.h>
{%- endif %}
{% if !is_emulated %}
/* The arguments and the result lie in memory end to end, little-endian. See harness.ll. */
void {{ function }}(void);
void {{ caller }}(void (*program)(void), const void *arguments, void *result);

static const unsigned char arguments[] = { {% for byte in input %}{{ "{:#04x}"|format(byte) }}, {% endfor %}0 };
{%- endif %}
static _Alignas(128) unsigned char result[{{ result_bytes }}];

{% include "permitted.c" %}

int main(void) {
{%- if mxcsr_bits != 0 %}
    /* The source's modes: 0x8000 flushes results, 0x40 flushes operands, and 0x6000 holds the rounding mode. */
    _mm_setcsr(_mm_getcsr() | {{ "{:#x}"|format(mxcsr_bits) }});
{%- endif %}
{%- if is_emulated %}
    if (fread(result, sizeof result, 1, stdin) != 1) return 125;
{%- else %}
    {{ caller }}({{ function }}, arguments, result);
{%- endif %}

    int failed = 0;
    for (int lane = 0, at = 0; lane < {{ permitted.len() }}; lane++) {
        uint64_t bits = 0;
        for (int bit = 0; bit < {{ lane_bits }}; bit++, at++) bits |= (uint64_t)(result[at / 8] >> at % 8 & 1) << bit;
        failed |= is_wrong(lane, bits);
    }
    return failed;
}

