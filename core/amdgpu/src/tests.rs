//! Short listings whose results follow from the sources. `cli/tests/e2e/amd.rs` runs compilers' code.

use canonball_ir::Float;
use itertools::{Itertools, iproduct};

use crate::{
    chip::Generation,
    code::{Code, Unmodelled},
    instruction::VGPRS,
    machine::Machine,
    mode::Mode,
};

/// What `llc` gives a kernel by default, and with `preserve-sign`, and what RADV gives a shader.
const KEEPS: Mode = Mode(0x3f0);
const FLUSHES: Mode = Mode(0x300);
const SHADER: Mode = Mode(0x1c0);

const ONE: u32 = 0x3f80_0000;
const TWO: u32 = 0x4000_0000;
const SIGN: u32 = 0x8000_0000;
const INFINITY: u32 = 0x7f80_0000;
const QUIET: u32 = 0x7fc0_0000;
const SIGNALLING: u32 = 0x7fa0_0000;

/// What `v0` may hold after the `lines`, which slashes separate. `given` fills `v0` and up.
fn results(chip: &str, mode: Mode, lines: &str, given: &[u32]) -> Result<Vec<u32>, Unmodelled> {
    let body = lines.replace(" / ", "\n") + "\ns_endpgm";
    let code = Code::read(&body, Generation::of(chip).unwrap())?;
    let (mut machine, mut all) = (Machine::new(&code), Vec::new());
    loop {
        machine.reset(mode);
        machine.registers[VGPRS..][..given.len()].copy_from_slice(given);
        machine.run()?;
        all.push(machine.registers[VGPRS]);
        if !machine.reading.advance() {
            return Ok(all.into_iter().sorted().dedup().collect());
        }
    }
}

#[track_caller]
fn gives(chip: &str, mode: Mode, lines: &str, given: &[u32], expected: &[u32]) {
    assert_eq!(
        format!("{:x?}", results(chip, mode, lines, given).unwrap()),
        format!("{expected:x?}")
    );
}

#[test]
fn the_mode_flushes_operands_and_results_apart() {
    let [halve, double] = ["v_mul_f32 v0, 0.5, v0", "v_add_f32 v0, v0, v0"];
    for (denormals, halved, doubled) in
        [(0, 0, 0), (1, 0, 0x80_0000), (2, 0x40_0000, 0), (3, 0x40_0000, 0x80_0000)]
    {
        let mode = Mode(0x300 | denormals << 4);
        gives("gfx90a", mode, halve, &[0x80_0000], &[halved]);
        gives("gfx90a", mode, double, &[SIGN | 0x40_0000], &[SIGN | doubled]);
    }
    gives("gfx90a", Mode(0x3c0), "v_add_f16 v0, v0, v0", &[1], &[2]);
    gives("gfx90a", Mode(0x330), "v_add_f16 v0, v0, v0", &[1], &[0]);
}

#[test]
fn code_can_change_the_mode() {
    let add = "v_add_f32 v0, v0, v1";
    gives("gfx1030", FLUSHES, &format!("s_denorm_mode 3 / {add}"), &[1, 1], &[2]);
    let keep = format!("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3 / {add}");
    gives("gfx803", FLUSHES, &keep, &[1, 1], &[2]);
    gives("gfx1030", KEEPS, &format!("s_round_mode 0x3 / {add}"), &[ONE, SIGN | 1], &[ONE - 1]);
}

#[test]
fn min_and_max_differ_by_generation() {
    let max = "v_max_f32 v0, v0, v1";
    gives("gfx803", FLUSHES, max, &[1, 0], &[1]);
    gives("gfx90a", FLUSHES, max, &[1, 0], &[0]);
    gives("gfx90a", KEEPS, max, &[SIGN, 0], &[0]);
    gives("gfx90a", KEEPS, max, &[QUIET, ONE], &[ONE]);
    let quieted = SIGNALLING | QUIET;
    gives("gfx90a", KEEPS, max, &[SIGNALLING, ONE], &[quieted, SIGN | quieted]);
    gives("navi21", SHADER, max, &[SIGNALLING, ONE], &[ONE]);
    gives("gfx1200", KEEPS, "v_max_num_f32 v0, v0, v1", &[SIGNALLING, ONE], &[ONE]);
    gives("gfx1200", KEEPS, "v_maximum_f32 v0, v0, v1", &[ONE, QUIET], &[QUIET, SIGN | QUIET]);
}

#[test]
fn a_median_with_a_nan_is_a_minimum() {
    let median = "v_med3_f32 v0, v0, v1, v2";
    gives("gfx90a", KEEPS, median, &[INFINITY, ONE, TWO], &[TWO]);
    gives("gfx90a", KEEPS, median, &[TWO, QUIET, ONE], &[ONE]);
    gives("gfx1100", KEEPS, median, &[SIGN, 0, ONE], &[0]);
    gives("gfx90a", KEEPS, median, &[SIGN, 0, ONE], &[0, SIGN]);
    let in_two_orders =
        "v_med3_f32 v2, v0, v1, v0 / v_med3_f32 v0, v0, v1, v1 / v_and_b32 v0, v0, v2";
    gives("gfx90a", KEEPS, in_two_orders, &[SIGN, 0], &[0, SIGN]);
}

#[test]
fn an_estimate_has_a_reading_for_each_value_and_keeps_to_one() {
    let third = 0x3eaa_aaab;
    gives("gfx90a", KEEPS, "v_rcp_f32 v0, v0", &[0x4040_0000], &[third - 1, third, third + 1]);
    gives("gfx90a", KEEPS, "v_rcp_f32 v0, v0", &[0x40_0000], &[INFINITY]);
    let twice = "v_rcp_f32 v1, v0 / v_rcp_f32 v0, v0 / v_sub_f32 v0, v0, v1";
    gives("gfx90a", KEEPS, twice, &[0x4040_0000], &[0]);
}

#[test]
fn a_mad_rounds_twice_and_always_flushes() {
    let square_less_one = [ONE + 0x800, ONE + 0x800, SIGN | (ONE + 0x1000)];
    gives("gfx803", KEEPS, "v_mad_f32 v0, v0, v1, v2", &square_less_one, &[0]);
    gives("gfx803", KEEPS, "v_fma_f32 v0, v0, v1, v2", &square_less_one, &[0x3380_0000]);
    gives("gfx803", KEEPS, "v_mac_f32 v0, v1, v2", &[1, 0, 0], &[0]);
    gives("gfx803", KEEPS, "v_mul_legacy_f32 v0, v0, v1", &[SIGN, INFINITY], &[0]);
}

#[test]
fn modifiers_act_on_operands_and_results() {
    gives("gfx90a", KEEPS, "v_mul_f32_e64 v0, -|v0|, v1", &[SIGN | TWO, ONE], &[SIGN | TWO]);
    for (x, clamped) in [(TWO, ONE), (SIGN | ONE, 0), (QUIET, 0), (1, 1)] {
        gives("gfx90a", KEEPS, "v_max_f32_e64 v0, v0, v0 clamp", &[x], &[clamped]);
    }
    let doubled = "v_mul_f32_e64 v0, v0, 1.0 mul:2";
    gives("navi21", SHADER, doubled, &[ONE], &[TWO]);
    gives("navi21", SHADER, doubled, &[SIGN], &[0]);
    gives("gfx1030", KEEPS, doubled, &[ONE], &[ONE, TWO]);
}

#[test]
fn each_way_to_name_a_half_register_selects_it() {
    // In the upper halves are 2 and 4, and in the lower ones 1 and 3.
    let given = [0x4000_3c00, 0x4400_4200];
    for (chip, line, expected) in [
        ("gfx803", "v_add_f16 v0, v0, v1", 0x0000_4400),
        ("gfx1030", "v_add_f16 v0, v0, v1", 0x4000_4400),
        (
            "gfx803",
            "v_add_f16_sdwa v0, v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:DWORD",
            0x4500_0000,
        ),
        ("gfx1030", "v_fma_f16 v0, v0, v1, 0 op_sel:[1,0,0,1]", 0x4600_3c00),
        ("gfx1100", "v_add_f16 v0.h, v0.l, v1.h", 0x4500_3c00),
        ("gfx90a", "v_pk_add_f16 v0, v0, v1", 0x4600_4400),
        ("gfx90a", "v_pk_add_u16 v0, v0, 1 op_sel_hi:[1,0]", 0x4001_3c01),
        ("gfx90a", "v_pk_add_u16 v0, v0, 1.0", 0x7f80_3c00),
        (
            "gfx90a",
            "v_pk_add_f16 v0, v0, v1 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]",
            0xc200_4500,
        ),
        ("gfx90a", "v_fma_mix_f32 v0, v0, v1, 0 op_sel:[1,1,0] op_sel_hi:[1,1,0]", 0x4100_0000),
    ] {
        gives(chip, KEEPS, line, &given, &[expected]);
    }
}

#[test]
fn both_halves_of_a_dual_instruction_read_before_either_writes() {
    let swap = "v_dual_mov_b32 v1, v0 :: v_dual_mov_b32 v0, v1";
    gives("gfx1100", KEEPS, swap, &[ONE, TWO], &[TWO]);
}

#[test]
fn an_inactive_lane_is_not_written_and_scalar_code_still_runs() {
    let if_less = "v_cmp_lt_f32 vcc, v0, v1 / s_and_saveexec_b64 s[4:5], vcc / v_mov_b32 v0, 7 / \
                   s_mov_b32 s6, 1 / s_or_b64 exec, exec, s[4:5] / v_add_u32 v0, s6, v0";
    gives("gfx90a", KEEPS, if_less, &[ONE, TWO], &[8]);
    gives("gfx90a", KEEPS, if_less, &[ONE, QUIET], &[ONE + 1]);
    let count_down = "s_mov_b32 s0, 3 / BB1: / v_add_f32 v0, v0, v0 / s_sub_i32 s0, s0, 1 / \
                      s_cmp_lg_u32 s0, 0 / s_cbranch_scc1 BB1";
    gives("gfx90a", KEEPS, count_down, &[ONE], &[0x4100_0000]);
}

/// If any of its three special instructions were wrong, some quotient would be.
#[test]
fn the_division_sequence_rounds_correctly_under_every_reading() {
    let divide = "v_div_scale_f32 v2, s[4:5], v1, v1, v0 / v_rcp_f32 v3, v2 / \
                  v_div_scale_f32 v4, vcc, v0, v1, v0 / v_fma_f32 v5, -v2, v3, 1.0 / \
                  v_fmac_f32 v3, v5, v3 / v_mul_f32 v5, v4, v3 / v_fma_f32 v6, -v2, v5, v4 / \
                  v_fmac_f32 v5, v6, v3 / v_fma_f32 v2, -v2, v5, v4 / \
                  v_div_fmas_f32 v2, v2, v3, v5 / v_div_fixup_f32 v0, v2, v1, v0";
    let exponents = [0, 1, 23, 24, 25, 31, 100, 127, 159, 222, 223, 252, 253, 254, 255];
    let values = iproduct!(exponents, [0, 3, 0x2a_5a5b]).map(|(high, low)| high << 23 | low);
    for (a, b) in iproduct!(values.clone(), values) {
        let quotient = f32::from_bits(a) / -f32::from_bits(b);
        for bits in results("gfx90a", KEEPS, divide, &[a, SIGN | b]).unwrap() {
            let is_right = match quotient.is_nan() {
                true => Float::Single.is_nan(bits.into()),
                false => bits == quotient.to_bits(),
            };
            assert!(is_right, "{a:#x} / -{b:#x} gave {bits:#x}");
        }
    }
}

#[test]
fn a_shaders_listing_is_read_as_it_is_meant() {
    let short_literal =
        "v_fma_mix_f32 v0, v0, 0, v1 op_sel_hi:[1,0,0] ; cc200000 0c05ff00 80000000";
    gives("navi21", SHADER, short_literal, &[0x3c00, SIGN], &[SIGN]);
    let add = "v_pk_add_u16 v0, v0, 0x4000 op_sel:[0,1] ; cc0a1000";
    gives("navi21", SHADER, &format!("{add} 1801e900"), &[0], &[0x4000_4000]);
    gives("navi21", SHADER, &format!("{add} 1801ff00 00004000"), &[0], &[0]);
    let unpacked = results("vega10", SHADER, "v_add_u16_e32 v0, 0x4000, v0 ; 4c0000f4", &[0]);
    assert!(unpacked.is_err());
    let repeated = "v_add_f32 v0, v0, v0 / (then repeated 2 times)";
    gives("navi21", SHADER, repeated, &[ONE], &[0x4100_0000]);
}

#[test]
fn a_literal_is_widened_as_its_operand_is_typed() {
    let is_below =
        |ty| format!("v_cmp_lt_{ty} vcc, 0x80000000, v[0:1] / v_cndmask_b32 v0, 0, 1, vcc");
    gives("gfx90a", KEEPS, &is_below("i64"), &[0, 0], &[1]);
    gives("gfx90a", KEEPS, &is_below("u64"), &[0, 1], &[1]);
    gives(
        "gfx90a",
        KEEPS,
        "v_mul_f64 v[0:1], 0x40080000, 2.0 / v_mov_b32 v0, v1",
        &[],
        &[0x4018_0000],
    );
}

#[test]
fn what_is_not_understood_is_named_and_never_guessed() {
    for (lines, named) in [
        ("v_dot2_f32_f16 v0, v0, v1, v2", "v_dot2_f32_f16"),
        ("v_add_f32 v0, v0, v1 row_shr:1", "row_shr"),
        ("s_swappc_b64 s[30:31], s[4:5]", "a call"),
        (".long 0x7e000280", ".long"),
        ("s_branch BB9", "a branch out of the function"),
        ("BB1: / s_branch BB1", "a run of more than"),
        ("v_add_f32 v0, v9999, v1", "v_add_f32"),
    ] {
        let error = results("gfx90a", KEEPS, lines, &[]).unwrap_err().to_string();
        assert!(error.contains(named), "{lines}: {error}");
    }
}

#[test]
fn a_pair_of_bfloats_is_rounded_to_even_and_may_be_flushed() {
    let convert = "v_cvt_pk_bf16_f32 v0, v0, v1";
    gives("gfx950", KEEPS, convert, &[0x3f80_8000, 0x3f81_8000], &[0x3f82_3f80]);
    gives("gfx950", KEEPS, convert, &[0x0001_0000, TWO], &[0x4000_0001]);
    gives("gfx950", FLUSHES, convert, &[0x0001_0000, TWO], &[0x4000_0000, 0x4000_0001]);
}

#[test]
fn a_logarithm_is_within_one_unit() {
    gives("gfx1030", KEEPS, "v_log_f32_e32 v0, v0", &[TWO], &[ONE - 1, ONE, ONE + 1]);
    gives("gfx1030", KEEPS, "v_log_f32_e32 v0, v0", &[1], &[SIGN | INFINITY]);
}
