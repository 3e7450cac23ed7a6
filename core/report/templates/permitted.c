/* For each lane, the bits that the specification permits. */
static const struct { int lane; uint64_t first, last, step; } permitted[] = {
{%- for ranges in permitted %}
{%- let lane = loop.index0 %}
{%- for range in ranges %}
    { {{ lane }}, {{ "{:#x}"|format(range.first) }}, {{ "{:#x}"|format(range.last) }}, {{ range.step }} },
{%- endfor %}
{%- endfor %}
};

static int is_wrong(int lane, uint64_t bits) {
    int is_permitted = 0;
    for (size_t at = 0; at < sizeof permitted / sizeof *permitted; at++)
        is_permitted |= permitted[at].lane == lane && permitted[at].first <= bits && bits <= permitted[at].last
            && (bits - permitted[at].first) % permitted[at].step == 0;
    printf("lane %d: 0x%0{{ lane_bits.div_ceil(4) }}llx, %s\n", lane, (unsigned long long)bits, is_permitted ? "permitted" : "WRONG");
    return !is_permitted;
}
