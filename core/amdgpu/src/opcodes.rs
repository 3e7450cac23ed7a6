//! What each mnemonic computes, after the pseudocode of its entry in AMD's instruction set guides.
//!
//! A mnemonic is a unit, a stem and some types, as in `v_` `frexp_exp` `_i32_f64`. The first type is
//! the result's and the last is the operands'.

use canonball_ir::{Float, Relations};
use smallvec::SmallVec;

use crate::instruction::{Class, Extreme, Flag, FloatOp, Kind, NanRule, Operation};

pub(crate) struct Opcode {
    pub(crate) operation: Operation,
    pub(crate) result: Kind,
    pub(crate) operands: SmallVec<[Kind; 3]>,
    pub(crate) layout: Layout,
    /// What a scalar instruction leaves in SCC, or a vector one in its second destination.
    pub(crate) flag: Option<Flag>,
    pub(crate) is_vector: bool,
    /// The operation is done on each half of its operands.
    pub(crate) is_packed: bool,
    /// Whether gfx9 still has it as gfx8 did, without `op_sel`.
    pub(crate) is_older: bool,
}

/// How the written operands become sources and destinations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    Plain,
    /// The first two sources are written in the other order.
    Reversed,
    /// The destination is also the last source.
    Accumulating,
    /// The operation is done on each of two operands, for one half of the result.
    Pair,
    /// `op_sel_hi` says which operands are halves. With the shift of a half result.
    Mix(u32),
    /// The destination takes EXEC, and EXEC takes the result.
    SaveExec,
    /// The destination is EXEC too.
    CompareToExec,
}

fn kind(word: &str) -> Option<Kind> {
    if word == "bf16" {
        return Some(Kind::float(Float::BFloat));
    }
    let (letter, used) = word.split_at_checked(1)?;
    let used = used.parse().ok().filter(|used| [8, 16, 24, 32, 64].contains(used))?;
    let width = if used == 16 || used == 64 { used } else { 32 };
    match letter {
        "f" => Float::ieee_binary(used).map(Kind::float),
        "i" => Some(Kind { used, ..Kind::signed(width) }),
        "u" | "b" => Some(Kind::unsigned(width).low(used)),
        _ => None,
    }
}

impl Opcode {
    fn new(operation: Operation, result: Kind, operands: &[Kind]) -> Self {
        let (operands, layout) = (SmallVec::from_slice(operands), Layout::Plain);
        Self {
            operation,
            result,
            operands,
            layout,
            flag: None,
            is_vector: true,
            is_packed: false,
            is_older: true,
        }
    }

    fn laid_out(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    fn setting(self, flag: Flag) -> Self {
        Self { flag: Some(flag), ..self }
    }

    /// The `mnemonic` has no suffix for its encoding.
    pub(crate) fn named(mnemonic: &str) -> Option<Self> {
        let (unit, mut stem) = mnemonic.split_once('_')?;
        let mut kinds = SmallVec::<[Kind; 2]>::new();
        while let Some((rest, last)) =
            stem.rsplit_once('_').and_then(|(rest, last)| Some((rest, kind(last)?)))
        {
            kinds.push(last);
            stem = rest;
        }
        let (&from, &to) = kinds.first().zip(kinds.last())?;
        // The estimates of gfx12 that work on scalar registers are spelled `v_s_`.
        let (is_vector, stem) = stem.strip_prefix("s_").map_or((unit == "v", stem), |s| (false, s));
        let stem = stem.strip_prefix("dual_").unwrap_or(stem);
        let packed = stem.strip_prefix("pk_");
        let stem = packed.unwrap_or(stem);
        let opcode = match from.format().or(to.format()) {
            _ if unit != "v" && unit != "s" => None,
            _ if kinds.contains(&Kind::float(Float::BFloat)) && !stem.starts_with("cvt") => None,
            _ if stem.starts_with("cmp") => comparison(stem, from),
            Some(_) => on_floats(stem, from, to),
            None => on_integers(stem, from, to, is_vector),
        }?;
        let is_older = opcode.operands.len() < 3 || stem.ends_with("legacy");
        Some(Self { is_vector, is_packed: packed.is_some(), is_older, ..opcode })
    }
}

fn comparison(stem: &str, kind: Kind) -> Option<Opcode> {
    let (family, predicate) = stem.split_once('_')?;
    let outcomes = |predicate| {
        let names = ["f", "eq", "gt", "ge", "lt", "le", "lg", "o"];
        Relations::from_bits(names.iter().position(|&name| name == predicate)? as u8)
    };
    let holds = match predicate {
        "ne" => outcomes("lg"),
        "u" => Some(Relations::UNORDERED),
        "t" | "tru" => Some(Relations::all()),
        _ => outcomes(predicate).or_else(|| Some(!outcomes(predicate.strip_prefix('n')?)?)),
    };
    let (operation, second) = match (predicate, kind.format(), family) {
        ("class", Some(_), _) => {
            (Operation::Float(FloatOp::Class), Kind::unsigned(kind.width.min(32)))
        }
        (_, Some(_), _) => (Operation::Float(FloatOp::Compare(holds?)), kind),
        (_, None, "cmpk") => (Operation::Compare(holds?), Kind { used: 16, ..kind }),
        (_, None, _) => (Operation::Compare(holds?), kind),
    };
    let layout = if family == "cmpx" { Layout::CompareToExec } else { Layout::Plain };
    Some(Opcode::new(operation, Kind::FLAG, &[kind, second]).laid_out(layout))
}

fn on_floats(stem: &str, from: Kind, to: Kind) -> Option<Opcode> {
    use {Extreme::*, FloatOp::*};
    let (stem, rule) =
        stem.strip_suffix("_num").map_or((stem, NanRule::ByMode), |stem| (stem, NanRule::Number));
    // On halves, `legacy` names only gfx8's encoding.
    let stem = stem.strip_suffix("_legacy").filter(|_| from.width == 16).unwrap_or(stem);
    if from != to && !["cvt", "frexp_exp", "pack"].iter().any(|start| stem.starts_with(start)) {
        return None;
    }
    let of = |op, arity: usize| Opcode::new(Operation::Float(op), to, &[from; 3][..arity]);
    let halves =
        |op| Opcode { result: Kind::float(Float::Half), ..of(op, 1) }.laid_out(Layout::Pair);
    let mix = |shift| of(Mix { is_fused: stem.starts_with("fma") }, 3).laid_out(Layout::Mix(shift));
    Some(match stem {
        "add" => of(Add, 2),
        "sub" => of(Sub, 2),
        "subrev" => of(Sub, 2).laid_out(Layout::Reversed),
        "mul" => of(Mul, 2),
        "mul_legacy" | "mul_dx9_zero" => of(MulLegacy, 2),
        "fma" | "fmaak" | "fmamk" => of(Fma, 3),
        "fmac" => of(Fma, 3).laid_out(Layout::Accumulating),
        "fma_legacy" | "fma_dx9_zero" => of(FmaLegacy, 3),
        "fmac_legacy" | "fmac_dx9_zero" => of(FmaLegacy, 3).laid_out(Layout::Accumulating),
        "mad" | "madak" | "madmk" => of(Mad, 3),
        "mac" => of(Mad, 3).laid_out(Layout::Accumulating),
        "mad_legacy" => of(MadLegacy, 3),
        "mac_legacy" => of(MadLegacy, 3).laid_out(Layout::Accumulating),
        "fma_mix" | "fma_mixlo" | "mad_mix" | "mad_mixlo" => mix(0),
        "fma_mixhi" | "mad_mixhi" => mix(16),
        "min" => of(Pick(rule, Min, None), 2),
        "max" => of(Pick(rule, Max, None), 2),
        "min3" => of(Pick(rule, Min, Some(Min)), 3),
        "max3" => of(Pick(rule, Max, Some(Max)), 3),
        "minmax" => of(Pick(rule, Min, Some(Max)), 3),
        "maxmin" => of(Pick(rule, Max, Some(Min)), 3),
        "minimum" => of(Pick(NanRule::Nan, Min, None), 2),
        "maximum" => of(Pick(NanRule::Nan, Max, None), 2),
        "minimum3" => of(Pick(NanRule::Nan, Min, Some(Min)), 3),
        "maximum3" => of(Pick(NanRule::Nan, Max, Some(Max)), 3),
        "minimummaximum" => of(Pick(NanRule::Nan, Min, Some(Max)), 3),
        "maximumminimum" => of(Pick(NanRule::Nan, Max, Some(Min)), 3),
        "med3" => of(Median(rule), 3),
        "floor" => of(Floor, 1),
        "ceil" => of(Ceil, 1),
        "trunc" => of(Trunc, 1),
        "rndne" => of(RoundEven, 1),
        "fract" => of(Fract, 1),
        "ldexp" => {
            Opcode::new(Operation::Float(Ldexp), to, &[from, Kind::signed(from.width.min(32))])
        }
        "frexp_mant" => of(FrexpMantissa, 1),
        "frexp_exp" => of(FrexpExponent, 1),
        "rcp" | "rcp_iflag" => of(Rcp, 1),
        "rsq" => of(Rsq, 1),
        "sqrt" => of(Sqrt, 1),
        "exp" => of(Exp2, 1),
        "log" => of(Log2, 1),
        "div_scale" => of(DivScale, 3).setting(Flag::Carry),
        "div_fmas" => of(DivFmas, 3),
        "div_fixup" => of(DivFixup, 3),
        "cvt" => of(Convert, 1),
        "cvt_pkrtz" | "cvt_pk_rtz" => halves(ConvertTowardZero),
        "cvt_pk" if to.format().is_some() => of(ConvertToNearest, 1).laid_out(Layout::Pair),
        "pack" => halves(Pack),
        _ => return None,
    })
}

fn on_integers(stem: &str, from: Kind, to: Kind, is_vector: bool) -> Option<Opcode> {
    let with = |operands: &[Kind], compute: fn(i128, i128, i128) -> i128| {
        Opcode::new(Operation::Integer(compute), to, operands)
    };
    let of = |arity: usize, compute| with(&[from; 3][..arity], compute);
    let tested = |opcode: Opcode| if is_vector { opcode } else { opcode.setting(Flag::NonZero) };
    let (amount, word) = (from.low(from.width.ilog2()), Kind::WORD);
    if let Some(stem) = stem.strip_suffix("_saveexec") {
        let swapped = match stem {
            "andn1" | "and_not0" => Some(of(2, |a, exec, _| !a & exec)),
            "orn1" | "or_not0" => Some(of(2, |a, exec, _| !a | exec)),
            _ => on_integers(stem, from, to, false),
        };
        return Some(swapped?.setting(Flag::NonZero).laid_out(Layout::SaveExec));
    }
    Some(match stem {
        "mov" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => {
            Opcode::new(Operation::Move, to, &[from])
        }
        "readlane" => Opcode::new(Operation::ReadLane, to, &[from, word.low(6)]),
        "readfirstlane" => Opcode::new(Operation::ReadFirstLane, to, &[from]),
        "writelane" => Opcode::new(Operation::WriteLane, to, &[from, word.low(6)]),
        "movk" => with(&[Kind { used: 16, ..from }], |a, _, _| a),
        "cvt" | "sext" => of(1, |a, _, _| a),
        "cndmask" => with(&[from, from, Kind::FLAG], |a, b, c| if c == 0 { a } else { b }),
        "cmov" | "cmovk" => {
            let value = if stem == "cmovk" { Kind { used: 16, ..from } } else { from };
            with(&[value, Kind::FLAG, from], |a, scc, old| if scc == 0 { old } else { a })
                .laid_out(Layout::Accumulating)
        }
        "cselect" => with(&[from, from, Kind::FLAG], |a, b, c| if c == 0 { b } else { a }),

        "not" => tested(of(1, |a, _, _| !a)),
        "and" => tested(of(2, |a, b, _| a & b)),
        "or" => tested(of(2, |a, b, _| a | b)),
        "xor" => tested(of(2, |a, b, _| a ^ b)),
        "nand" => tested(of(2, |a, b, _| !(a & b))),
        "nor" => tested(of(2, |a, b, _| !(a | b))),
        "xnor" => tested(of(2, |a, b, _| !(a ^ b))),
        "andn2" | "and_not1" => tested(of(2, |a, b, _| a & !b)),
        "orn2" | "or_not1" => tested(of(2, |a, b, _| a | !b)),
        "and_or" => of(3, |a, b, c| a & b | c),
        "or3" => of(3, |a, b, c| a | b | c),
        "xor3" => of(3, |a, b, c| a ^ b ^ c),
        "bfi" => of(3, |a, b, c| a & b | !a & c),
        "bitop3" => Opcode::new(Operation::Bitwise(0), to, &[from; 3]),

        "lshl" => tested(with(&[from, amount], |a, b, _| a << b)),
        "lshr" | "ashr" => tested(with(&[from, amount], |a, b, _| a >> b)),
        "lshlrev" => with(&[amount, from], |a, b, _| b << a),
        "lshrrev" | "ashrrev" => with(&[amount, from], |a, b, _| b >> a),
        "lshl_or" => with(&[from, amount, from], |a, b, c| a << b | c),
        "lshl_add" if from.width == 64 => with(&[from, word.low(3), from], |a, b, c| (a << b) + c),
        "lshl_add" => with(&[from, amount, from], |a, b, c| (a << b) + c),
        "add_lshl" => with(&[from, from, amount], |a, b, c| (a + b) << c),
        "lshl1_add" => of(2, |a, b, _| 2 * a + b).setting(Flag::Carry),
        "lshl2_add" => of(2, |a, b, _| 4 * a + b).setting(Flag::Carry),
        "lshl3_add" => of(2, |a, b, _| 8 * a + b).setting(Flag::Carry),
        "lshl4_add" => of(2, |a, b, _| 16 * a + b).setting(Flag::Carry),
        "alignbit" => with(&[from, from, amount], |a, b, c| (a << 32 | b) >> c),
        "alignbyte" => with(&[from, from, from.low(2)], |a, b, c| (a << 32 | b) >> (8 * c)),
        "perm" => of(3, permuted_bytes),
        "bfm" => with(&[amount, amount], |a, b, _| ((1 << a) - 1) << b),
        "bfe" => tested(match (is_vector, from.class == Class::Signed) {
            (true, false) => with(&[from, amount, amount], unsigned_field),
            (true, true) => with(&[from, amount, amount], signed_field),
            (false, false) => {
                with(&[from, word], |a, b, _| unsigned_field(a, b & 63, b >> 16 & 127))
            }
            (false, true) => with(&[from, word], |a, b, _| signed_field(a, b & 63, b >> 16 & 127)),
        }),
        "bitset0" => with(&[amount, from], |a, b, _| b & !(1 << a)).laid_out(Layout::Accumulating),
        "bitset1" => with(&[amount, from], |a, b, _| b | 1 << a).laid_out(Layout::Accumulating),
        "bitcmp0" => Opcode { result: Kind::FLAG, ..with(&[from, amount], |a, b, _| !a >> b & 1) },
        "bitcmp1" => Opcode { result: Kind::FLAG, ..with(&[from, amount], |a, b, _| a >> b & 1) },
        "pack_ll" => with(&[word; 2], |a, b, _| a & 0xffff | b << 16),
        "pack_lh" => with(&[word; 2], |a, b, _| a & 0xffff | b & !0xffff),
        "pack_hl" => with(&[word; 2], |a, b, _| a >> 16 | b << 16),
        "pack_hh" => with(&[word; 2], |a, b, _| a >> 16 | b & !0xffff),
        "cvt_pk" if to.class == Class::Signed => {
            of(1, |a, _, _| Kind::signed(16).saturated(a)).laid_out(Layout::Pair)
        }
        "cvt_pk" => of(1, |a, _, _| a.min(0xffff)).laid_out(Layout::Pair),

        "brev" | "bfrev" if from.width == 32 => of(1, |a, _, _| (a as u32).reverse_bits().into()),
        "bitreplicate" => of(1, |a, _, _| (0..32).map(|at| (3 * (a >> at & 1)) << (2 * at)).sum()),
        "brev" => of(1, |a, _, _| (a as u64).reverse_bits().into()),
        "ffbh" | "flbit" | "clz" | "cls" if from.width == 32 => {
            of(1, |a, _, _| leading_like_sign(a, 32))
        }
        "flbit" | "clz" | "cls" => of(1, |a, _, _| leading_like_sign(a, 64)),
        "ffbl" | "ff1" | "ctz" => {
            of(1, |a, _, _| if a == 0 { -1 } else { a.trailing_zeros().into() })
        }
        "bcnt" => of(2, |a, b, _| i128::from(a.count_ones()) + b),
        "bcnt1" => tested(of(1, |a, _, _| a.count_ones().into())),

        "add_nc" => of(2, |a, b, _| a + b),
        "sub_nc" => of(2, |a, b, _| a - b),
        "subrev_nc" => of(2, |a, b, _| b - a),
        "add" | "add_co" => of(2, |a, b, _| a + b).setting(Flag::Carry),
        "sub" | "sub_co" => of(2, |a, b, _| a - b).setting(Flag::Carry),
        "subrev" | "subrev_co" => of(2, |a, b, _| b - a).setting(Flag::Carry),
        "addc" | "addc_co" | "add_co_ci" => {
            with(&[from, from, Kind::FLAG], |a, b, c| a + b + c).setting(Flag::Carry)
        }
        "subb" | "subb_co" | "sub_co_ci" => {
            with(&[from, from, Kind::FLAG], |a, b, c| a - b - c).setting(Flag::Carry)
        }
        "subbrev" | "subbrev_co" | "subrev_co_ci" => {
            with(&[from, from, Kind::FLAG], |a, b, c| b - a - c).setting(Flag::Carry)
        }
        "addk" | "addk_co" => with(&[Kind { used: 16, ..from }, from], |a, b, _| a + b)
            .setting(Flag::Carry)
            .laid_out(Layout::Accumulating),
        "mulk" => {
            with(&[Kind { used: 16, ..from }, from], |a, b, _| a * b).laid_out(Layout::Accumulating)
        }
        "add3" => of(3, |a, b, c| a + b + c),
        "xad" => of(3, |a, b, c| (a ^ b) + c),
        "absdiff" => tested(of(2, |a, b, _| i128::from((a - b) as i32).abs())),
        "abs" => tested(of(1, |a, _, _| a.abs())),
        "mul" | "mul_lo" => of(2, |a, b, _| a.wrapping_mul(b)),
        "mul_hi" => of(2, |a, b, _| (a * b) >> 32),
        "mad" | "mad_legacy" | "mad_co" => {
            with(&[from, from, to], |a, b, c| a * b + c).setting(Flag::Carry)
        }
        "min" => of(2, |a, b, _| a.min(b)).setting(Flag::First),
        "max" => of(2, |a, b, _| a.max(b)).setting(Flag::First),
        "min3" => of(3, |a, b, c| a.min(b).min(c)),
        "max3" => of(3, |a, b, c| a.max(b).max(c)),
        "minmax" => of(3, |a, b, c| a.min(b).max(c)),
        "maxmin" => of(3, |a, b, c| a.max(b).min(c)),
        "med3" => of(3, |a, b, c| a.min(b).max(a.max(b).min(c))),
        _ => return None,
    })
}

const fn unsigned_field(value: i128, offset: i128, width: i128) -> i128 {
    value >> offset & !(-1 << width)
}

const fn signed_field(value: i128, offset: i128, width: i128) -> i128 {
    if width == 0 { 0 } else { value >> offset << (128 - width) >> (128 - width) }
}

/// How many of the top bits are the same as the sign, which for an unsigned value is 0. It is -1 if all are.
const fn leading_like_sign(value: i128, width: u32) -> i128 {
    let magnitude = if value < 0 { !value } else { value };
    if magnitude == 0 { -1 } else { (magnitude.leading_zeros() - (128 - width)) as i128 }
}

fn permuted_bytes(high: i128, low: i128, selectors: i128) -> i128 {
    let both = high << 32 | low;
    let byte = |selector: i128| match selector {
        0..8 => both >> (8 * selector) & 0xff,
        8..12 => 0xff * (both >> (16 * (selector - 8) + 15) & 1),
        12 => 0,
        _ => 0xff,
    };
    (0..4).map(|at| byte(selectors >> (8 * at) & 0xff) << (8 * at)).sum()
}
