//! One line of assembly, as LLVM's printer writes it for `llc` and for RADV.

use canonball_ir::Float;
use smallvec::SmallVec;

use crate::instruction::{
    AGPRS, EXEC, Kind, M0, NULL, Origin, Register, SCC, Source, TRAP_TEMPORARIES, VCC, VGPRS,
    sign_extended,
};

/// The modifiers that have no value.
const SWITCHES: [&str; 8] = ["clamp", "offen", "glc", "slc", "dlc", "nt", "sc0", "sc1"];

pub(crate) struct Line<'a> {
    /// Without the suffix that names its encoding.
    pub(crate) mnemonic: &'a str,
    /// Whether that is the 32-bit one.
    pub(crate) is_short: bool,
    pub(crate) operands: SmallVec<[&'a str; 6]>,
    /// Those that have not been taken, each with its value.
    modifiers: SmallVec<[(&'a str, &'a str); 4]>,
}

impl<'a> Line<'a> {
    /// `text` is one instruction, or one half of a dual one, without a comment.
    pub(crate) fn new(text: &'a str) -> Self {
        let mut depth = 0;
        let mut words = text
            .split(|c| {
                depth += i32::from(matches!(c, '[' | '(')) - i32::from(matches!(c, ']' | ')'));
                depth == 0 && matches!(c, ',' | ' ' | '\t')
            })
            .filter(|word| !word.is_empty());
        let written = words.next().unwrap_or_default();
        let mnemonic = ["_e32", "_e64", "_sdwa"].iter().find_map(|end| written.strip_suffix(end));
        let mut line = Self {
            mnemonic: mnemonic.unwrap_or(written),
            is_short: written.ends_with("_e32"),
            operands: SmallVec::new(),
            modifiers: SmallVec::new(),
        };
        for word in words {
            match word.split_once(':').filter(|(name, _)| !name.contains('[')) {
                Some(modifier) => line.modifiers.push(modifier),
                None if SWITCHES.contains(&word) => line.modifiers.push((word, "")),
                None => line.operands.push(word),
            }
        }
        line
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<&'a str> {
        let position = self.modifiers.iter().position(|modifier| modifier.0 == name)?;
        Some(self.modifiers.remove(position).1)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.modifiers.iter().any(|modifier| modifier.0 == name)
    }

    /// One such as `op_sel:[0,1,0]`. It has no bits if it is not there.
    pub(crate) fn take_bits(&mut self, name: &str) -> SmallVec<[bool; 4]> {
        let digits = self.take(name).unwrap_or_default().bytes().filter(u8::is_ascii_digit);
        digits.map(|digit| digit == b'1').collect()
    }

    pub(crate) fn untaken(&self) -> Option<&'a str> {
        self.modifiers.first().map(|modifier| modifier.0)
    }
}

pub(crate) fn number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse::<i64>().ok().map(i64::cast_unsigned),
    }
}

pub(crate) fn argument_of<'a>(function: &str, text: &'a str) -> Option<&'a str> {
    text.strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')')
}

/// A register, a run of them, or half of one.
#[derive(Clone, Copy)]
pub(crate) struct Registers {
    pub(crate) first: Register,
    pub(crate) count: usize,
    /// The shift of the half that `.l` or `.h` names.
    pub(crate) half: Option<u32>,
}

pub(crate) fn registers(text: &str) -> Option<Registers> {
    let (text, half) = match text.split_once('.') {
        Some((text, "l")) => (text, Some(0)),
        Some((text, "h")) => (text, Some(16)),
        _ => (text, None),
    };
    let (first, count) = match text {
        "vcc" => (VCC, 2),
        "vcc_lo" => (VCC, 1),
        "vcc_hi" => (VCC + 1, 1),
        "exec" => (EXEC, 2),
        "exec_lo" => (EXEC, 1),
        "exec_hi" => (EXEC + 1, 1),
        "scc" | "src_scc" => (SCC, 1),
        "m0" => (M0, 1),
        "null" => (NULL, 1),
        _ => {
            let (file, numbers) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic())?);
            let files = [
                ("s", 0, VCC),
                ("v", VGPRS, 256),
                ("a", AGPRS, 256),
                ("ttmp", TRAP_TEMPORARIES, 12),
            ];
            let (_, base, size) = files.into_iter().find(|known| known.0 == file)?;
            let range = numbers.trim_matches(['[', ']']).split_once(':');
            let (first, last) = range.unwrap_or((numbers, numbers));
            let (first, last) = (first.parse::<usize>().ok()?, last.parse::<usize>().ok()?);
            (first <= last && last < size).then(|| (base + first, last - first + 1))?
        }
    };
    Some(Registers { first, count, half })
}

/// An operand of that `kind`, with the modifiers that are written around it.
pub(crate) fn source(text: &str, kind: Kind) -> Option<Source> {
    let is_numeric = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    let negated = text.strip_prefix('-').filter(|rest| !is_numeric(rest));
    let barred = || text.strip_prefix('|')?.strip_suffix('|');
    if let Some(inner) = negated.or_else(|| argument_of("neg", text)) {
        return source(inner, kind).map(|inner| Source { neg: true, ..inner });
    } else if let Some(inner) = barred() {
        return source(inner, kind).map(|inner| Source { abs: true, ..inner });
    } else if let Some(inner) = argument_of("sext", text) {
        return source(inner, kind).map(|inner| Source { extends_sign: true, ..inner });
    }
    let bits = match (registers(text), number(argument_of("lit", text).unwrap_or(text))) {
        (Some(Registers { first: NULL, .. }), _) => 0,
        (Some(Registers { first, half, .. }), _) => {
            return Some(Source { shift: half.unwrap_or(0), ..Source::register(first, kind) });
        }
        // RDNA3 guide, "Instruction Operands": a literal is the high word of a double.
        (_, Some(bits)) if kind.format() == Some(Float::Double) && text.contains("0x") => {
            if bits >> 32 == 0 { bits << 32 } else { bits }
        }
        // The same section: a signed operand extends the sign of its literal.
        (_, Some(bits)) if kind == Kind::signed(64) && bits >> 32 == 0 => {
            sign_extended(bits, 32) as u64
        }
        (_, Some(bits)) => bits,
        // The guides and LLVM differ on what a 16-bit integer makes of a float constant.
        _ if kind.width == 16 && kind.format().is_none() => return None,
        _ => Float::ieee_binary(kind.width)?.nearest(inline_float(text)?),
    };
    Some(Source::new(Origin::Constant(bits), kind))
}

pub(crate) fn inline_float(text: &str) -> Option<f64> {
    match text {
        // The hardware's 1 / (2 * pi) is one unit below the nearest double.
        _ if text.starts_with("0.15915494") => Some(f64::from_bits(0x3fc4_5f30_6dc9_c882)),
        _ if !text.contains('.') => None,
        _ => text.parse().ok().filter(|value: &f64| [0.5, 1.0, 2.0, 4.0].contains(&value.abs())),
    }
}
