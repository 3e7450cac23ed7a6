/* host DEVICE FILE runs the module on one input, on the device that has DEVICE in its name. It exits
   with 1 unless the result is permitted, and with 125 if it cannot run. */
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each invocation has a row of cells: which function to call, its arguments and its result, a lane in each. */
enum { ROWS = {{ rows }}, RESULT = {{ arguments.len() }}, ROW = RESULT + {{ permitted.len() }} };
static const uint64_t arguments[] = { {% for bits in arguments %}{{ "{:#x}"|format(bits) }}, {% endfor %}};
static uint64_t cells[ROWS * ROW];

static _Alignas(8) char module[1 << 22];
static size_t module_size;

{% include "driver.c" %}

/* An A100 is no A10. */
static int has_in_name(const char *device, const char *part) {
    const char *end = strstr(device, part);
    return end && (end += strlen(part), !*part || !isdigit(end[-1]) || !isalnum(*end));
}

{% match api -%}
{% when Api::Vulkan -%}
{% include "host/vulkan.c" %}
{% when Api::OpenCl -%}
{% include "host/opencl.c" %}
{% when Api::Cuda -%}
{% include "host/cuda.c" %}
{% endmatch %}
{% include "permitted.c" %}

static const uint64_t MASK = UINT64_MAX >> (64 - {{ lane_bits }}), FILLINGS[] = { 0xa5a5a5a5a5a5a5a5, 0x5a5a5a5a5a5a5a5a };
static uint64_t results[2][ROW - RESULT];

int main(int count, char **words) {
    FILE *file = count == 3 ? fopen(words[2], "rb") : 0;
    require(!file, "fopen");
    module_size = fread(module, 1, sizeof module - 1, file);

    /* Twice, since only two fillings tell a result that was never written from any bits. */
    for (int pass = 0; pass < 2; pass++) {
        for (int cell = 0; cell < ROWS * ROW; cell++)
            cells[cell] = cell % ROW < RESULT ? arguments[cell % ROW] : FILLINGS[pass];
        run(words[1]);
        if (memcmp(cells, arguments, sizeof arguments)) fputs("the buffer is damaged\n", stderr), abort();
        for (int lane = 0; lane < ROW - RESULT; lane++) results[pass][lane] = cells[RESULT + lane] & MASK;
    }

    int failed = 0;
    for (int lane = 0; lane < ROW - RESULT; lane++) {
        int is_unwritten = results[0][lane] == (FILLINGS[0] & MASK) && results[1][lane] == (FILLINGS[1] & MASK);
        if (is_unwritten) printf("lane %d: never written\n", lane);
        failed |= is_unwritten || is_wrong(lane, results[0][lane]);
    }
    return failed;
}
