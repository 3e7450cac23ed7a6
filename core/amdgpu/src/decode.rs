//! From the line of an arithmetic instruction to its parts.

use canonball_ir::Float;
use smallvec::smallvec;

use crate::{
    chip::{Generation, OtherHalf},
    encoding::Encoding,
    instruction::{
        Destination, EXEC, Flag, FloatOp, Kind, MODE, Operation, Origin, Part, Parts, Rest, SCC,
        Source, VCC, VGPRS,
    },
    opcodes::{Layout, Opcode},
    syntax::{self, Line, Registers},
};

/// `None` for whatever is not understood.
pub(crate) fn parts(line: &mut Line, encoding: &Encoding, chip: &Generation) -> Option<Parts> {
    if let Some(part) = irregular(line) {
        return Some(part);
    }
    let mut decoder = Decoder { opcode: Opcode::named(line.mnemonic)?, line, encoding, chip };
    let part = decoder.part()?;
    match decoder.opcode.layout {
        Layout::Plain | Layout::Accumulating if decoder.opcode.is_packed => decoder.packed(part),
        _ if decoder.opcode.is_packed => None,
        Layout::Mix(shift) => decoder.mixed(part, shift).map(|part| smallvec![part]),
        layout => decoder.with_selections(part).and_then(|part| arranged(part, layout)),
    }
}

/// Those whose names or operands follow no pattern.
fn irregular(line: &mut Line) -> Option<Parts> {
    let word = |text| syntax::source(text, Kind::WORD);
    let register = |text| Some(Destination::whole(syntax::registers(text)?.first, 32));
    let converted = |source: Source, to| {
        let (operation, result) = (Operation::Float(FloatOp::Convert), Kind::float(Float::Single));
        let is_per_lane = line.mnemonic.starts_with('v');
        Some(Part { operation, result, is_per_lane, ..Part::scalar_move(source, register(to)?) })
    };
    let part = match (line.mnemonic, &line.operands[..]) {
        ("s_round_mode", [value]) => {
            Part::scalar_move(word(value)?, Destination::field(MODE, 0, 4))
        }
        ("s_denorm_mode", [value]) => {
            Part::scalar_move(word(value)?, Destination::field(MODE, 4, 4))
        }
        ("s_setreg_b32" | "s_setreg_imm32_b32", [field, value]) => {
            let (shift, width) = field_of_mode(field)?;
            Part::scalar_move(word(value)?, Destination::field(MODE, shift, width))
        }
        ("s_getreg_b32", [to, field]) => {
            let (shift, width) = field_of_mode(field)?;
            let field = Source { shift, width, ..Source::register(MODE, Kind::WORD) };
            Part::scalar_move(field, register(to)?)
        }
        ("s_cvt_hi_f32_f16", [to, from]) => {
            converted(Source { shift: 16, ..syntax::source(from, Kind::float(Float::Half))? }, to)?
        }
        (name, [to, from]) if let Some(byte) = name.strip_prefix("v_cvt_f32_ubyte") => {
            let (to, from) = (*to, *from);
            let (shift, width) = (8 * byte.parse::<u32>().ok().filter(|&byte| byte < 4)?, 8);
            let mut part = converted(Source { shift, width, ..word(from)? }, to)?;
            if let Some(selected) = line.take("src0_sel") {
                let (start, selected) = selection(selected).filter(|field| shift < field.1)?;
                part.sources[0] =
                    Source { shift: start + shift, width: selected.min(8), ..part.sources[0] };
                part.sources[0].extends_sign = false;
                line.take("dst_sel").filter(|&all| all == "DWORD").and(line.take("dst_unused"))?;
            }
            output_modifiers(line, part)?
        }
        ("v_swap_b32" | "v_swap_b16", &[a, b]) => {
            let moved = |from, to| {
                let Registers { first, half, .. } = syntax::registers(to)?;
                let width = if half.is_some() { 16 } else { 32 };
                let to = Destination::field(first, half.unwrap_or(0), width);
                Some(Part { is_per_lane: true, ..Part::scalar_move(word(from)?, to) })
            };
            return Some(smallvec![moved(a, b)?, moved(b, a)?]);
        }
        ("v_pk_mov_b32", &[to, a, b]) => {
            let (first, high) = (syntax::registers(to)?.first, line.take_bits("op_sel"));
            let moved = |at: usize, from| {
                let shift = 32 * u32::from(high.get(at) == Some(&true));
                let source = Source { shift, ..syntax::source(from, Kind::unsigned(64))? };
                let to = Destination::whole(first + at, 32);
                Some(Part { is_per_lane: true, ..Part::scalar_move(source, to) })
            };
            return Some(smallvec![moved(0, a)?, moved(1, b)?]);
        }
        _ => return None,
    };
    Some(smallvec![part])
}

/// The shift and the width in `hwreg(HW_REG_MODE, 4, 2)`, if that lies in the part that is modelled.
fn field_of_mode(text: &str) -> Option<(u32, u32)> {
    let mut words = syntax::argument_of("hwreg", text)?.split(',').map(str::trim);
    words.next().filter(|name| name.ends_with("_MODE"))?;
    let (shift, width) = (words.next()?.parse::<u8>().ok()?, words.next()?.parse::<u8>().ok()?);
    let (shift, width) = (u32::from(shift), u32::from(width));
    (width > 0 && shift + width <= 10).then_some((shift, width))
}

/// The shift and the width of one of SDWA's selections.
fn selection(text: &str) -> Option<(u32, u32)> {
    let (width, position) = match text.split_once('_') {
        Some(("BYTE", position)) => (8, position),
        Some(("WORD", position)) => (16, position),
        _ => return (text == "DWORD").then_some((0, 32)),
    };
    Some((width * position.parse::<u32>().ok().filter(|&at| at < 32 / width)?, width))
}

fn output_modifiers(line: &mut Line, part: Part) -> Option<Part> {
    let scale = match (line.take("mul"), line.take("div")) {
        (None, None) => 0,
        (Some("2"), None) => 1,
        (Some("4"), None) => 2,
        (None, Some("2")) => -1,
        _ => return None,
    };
    let clamp = line.take("clamp").is_some();
    (scale == 0 || part.result.format().is_some()).then_some(Part { clamp, scale, ..part })
}

struct Decoder<'d, 'a> {
    line: &'d mut Line<'a>,
    encoding: &'d Encoding,
    chip: &'d Generation,
    opcode: Opcode,
}

impl Decoder<'_, '_> {
    /// With the operands as they are written.
    fn part(&mut self) -> Option<Part> {
        let Opcode { mut operation, result, ref operands, layout, flag, is_vector, .. } =
            self.opcode;
        let all = self.line.operands.clone();
        let mut written = all.iter().copied();
        let wanted = operands.len() * (1 + usize::from(layout == Layout::Pair));
        let destination = match result {
            Kind::FLAG if !is_vector => Destination::whole(SCC, 32),
            Kind::FLAG if all.len() == wanted => Destination::whole(EXEC, 64),
            Kind::FLAG => lane_mask(written.next()?)?,
            _ => self.destination(written.next()?)?,
        };
        let flag = match flag {
            Some(flag) if !is_vector => Some((flag, Destination::whole(SCC, 32))),
            Some(Flag::Carry) if written.len() > wanted => {
                Some((Flag::Carry, lane_mask(written.next()?)?))
            }
            _ => None,
        };
        let mut sources = [Source::ZERO; 3];
        for (at, &kind) in operands.iter().cycle().take(wanted).enumerate() {
            sources[at] = match (written.next(), layout) {
                (Some(text), _) => self.source(text, kind, at)?,
                (None, _) if kind == Kind::FLAG => {
                    Source::register(if is_vector { VCC } else { SCC }, kind)
                }
                (None, _) if at + 1 < wanted => return None,
                (None, Layout::Accumulating) => Source {
                    shift: destination.shift,
                    ..Source::register(destination.register, kind)
                },
                (None, Layout::SaveExec) => Source::register(EXEC, kind),
                (None, _) => return None,
            };
        }
        if let Operation::Bitwise(table) = &mut operation {
            *table = self.line.take("bitop3").map_or(Some(0), syntax::number)? as u8;
        }
        let crosses_lanes = matches!(
            operation,
            Operation::ReadLane | Operation::ReadFirstLane | Operation::WriteLane
        );
        let part = Part {
            operation,
            sources,
            result,
            flag,
            is_per_lane: is_vector && !crosses_lanes,
            ..Part::scalar_move(Source::ZERO, destination)
        };
        output_modifiers(self.line, part).filter(|_| written.len() == 0)
    }

    /// Of a 16-bit operand, where the short encoding keeps the half in the register's number.
    fn split_half(&self, registers: Registers, kind: Kind) -> Registers {
        let is_high = kind.width == 16 && registers.first >= VGPRS + 128;
        match is_high
            && self.chip.has_true16
            && (self.line.is_short || self.line.mnemonic.contains("k_f16"))
        {
            true => Registers { first: registers.first - 128, half: Some(16), ..registers },
            false => registers,
        }
    }

    fn source(&self, text: &str, kind: Kind, position: usize) -> Option<Source> {
        if let Some(literal) = self.encoding.literal_at(position).filter(|_| kind.width < 64) {
            let Source { abs, neg, .. } = syntax::source(text, Kind::WORD)?;
            return Some(Source {
                abs,
                neg,
                ..Source::new(Origin::Constant(literal.into()), kind)
            });
        }
        if kind.width == 16
            && kind.format().is_none()
            && let Some(value) =
                syntax::inline_float(text).or_else(|| self.encoding.inline_float(text))
        {
            // LLVM's `getInlineEncodingV216`, and ACO: a pair of integers gets the bits of a float.
            let is_known = self.opcode.is_packed && value.abs() >= 0.5;
            return is_known
                .then(|| Source::new(Origin::Constant(Float::Single.nearest(value)), kind));
        }
        let source = syntax::source(text, kind)?;
        let Origin::Register(first) = source.origin else { return Some(source) };
        let Registers { first, half, .. } =
            self.split_half(Registers { first, count: 1, half: None }, kind);
        Some(Source {
            origin: Origin::Register(first),
            shift: half.unwrap_or(source.shift),
            ..source
        })
    }

    fn destination(&self, text: &str) -> Option<Destination> {
        let Opcode { result, layout, is_vector, is_older, .. } = self.opcode;
        let kind = if layout == Layout::Pair { Kind::WORD } else { result };
        let Registers { first, half, .. } = self.split_half(syntax::registers(text)?, kind);
        let rest = match self.chip.other_half {
            // The guides' pseudocode clears the other half of a scalar register for some opcodes only.
            _ if !is_vector => Rest::KeptOrZeroed,
            OtherHalf::Kept => Rest::Kept,
            // LLVM counts on neither for the opcodes with three operands.
            OtherHalf::ZeroedByOlderOpcodes if !is_older => Rest::KeptOrZeroed,
            OtherHalf::ZeroedByOlderOpcodes | OtherHalf::Zeroed => Rest::Zeroed,
        };
        Some(Destination { register: first, shift: half.unwrap_or(0), width: kind.width, rest })
    }

    /// Applies `op_sel` and SDWA's selections.
    fn with_selections(&mut self, mut part: Part) -> Option<Part> {
        let written = self.line.take_bits("op_sel");
        let high = self.encoding.op_sel().unwrap_or(written);
        if high.contains(&true) {
            // A comparison has no destination to select.
            let (destination, sources) = match high.split_last() {
                Some((&last, sources)) if part.result != Kind::FLAG => (last, sources),
                _ => (false, &high[..]),
            };
            let selected = part.sources.iter_mut().zip(sources).filter(|(_, high)| **high);
            for (source, _) in selected.filter(|(source, _)| source.kind.width == 16) {
                source.shift = 16;
            }
            if destination && part.destination.width == 16 {
                part.destination = Destination::field(part.destination.register, 16, 16);
                if self.opcode.layout == Layout::Accumulating {
                    part.sources[2].shift = 16;
                }
            }
        }
        for (source, name) in part.sources.iter_mut().zip(["src0_sel", "src1_sel"]) {
            if let Some(selected) = self.line.take(name) {
                (source.shift, source.width) = selection(selected)?;
            }
        }
        if let Some(selected) = self.line.take("dst_sel") {
            let (shift, width) = selection(selected)?;
            let rest = match self.line.take("dst_unused")? {
                // No source says whether gfx10 clears the other half here.
                _ if width > part.destination.width && part.destination.rest == Rest::Kept => {
                    Rest::KeptOrZeroed
                }
                "UNUSED_PAD" => Rest::Zeroed,
                "UNUSED_SEXT" => Rest::SignExtended,
                "UNUSED_PRESERVE" => Rest::Kept,
                _ => return None,
            };
            let width = width.min(part.destination.width);
            part.destination = Destination { shift, width, rest, ..part.destination };
        }
        Some(part)
    }

    /// RDNA3 guide, "Packed Math". A pair of floats takes two registers.
    fn packed(&mut self, part: Part) -> Option<Parts> {
        let width = part.result.width;
        let negates = self.line.has("neg_lo") || self.line.has("neg_hi");
        // The generations differ on how `v_pk_fmac_f16` spreads a constant.
        let is_constant = matches!(part.sources[0].origin, Origin::Constant(_));
        if width == 64
            || negates && part.result.format().is_none()
            || is_constant && self.opcode.layout == Layout::Accumulating
        {
            return None;
        }
        let mut halves: Parts = smallvec![part; 2];
        for ((at, half), [selector, negation]) in
            (0..).zip(&mut halves).zip([["op_sel", "neg_lo"], ["op_sel_hi", "neg_hi"]])
        {
            let [selected, negated] = [selector, negation].map(|name| self.line.take_bits(name));
            for (position, source) in half.sources.iter_mut().enumerate() {
                source.shift = width * u32::from(*selected.get(position).unwrap_or(&(at == 1)));
                source.neg = negated.get(position) == Some(&true);
            }
            half.destination = match width {
                16 => Destination::field(part.destination.register, 16 * at, 16),
                _ => Destination::whole(part.destination.register + at as usize, 32),
            };
        }
        Some(halves)
    }

    fn mixed(&mut self, mut part: Part, shift: u32) -> Option<Part> {
        let [high, halves] = ["op_sel", "op_sel_hi"].map(|name| self.line.take_bits(name));
        for at in 0..3 {
            let is_set = |bits: &[bool]| bits.get(at) == Some(&true);
            let float = if is_set(&halves) { Float::Half } else { Float::Single };
            let source = self.source(self.line.operands[at + 1], Kind::float(float), at)?;
            part.sources[at] =
                Source { shift: 16 * u32::from(is_set(&halves) && is_set(&high)), ..source };
        }
        part.destination = Destination::field(part.destination.register, shift, part.result.width);
        Some(part)
    }
}

/// A wave of 32 has one register for a mask, and a wave of 64 has two.
fn lane_mask(text: &str) -> Option<Destination> {
    let Registers { first, count, .. } = syntax::registers(text)?;
    Some(Destination::whole(first, if count == 1 { 32 } else { 64 }))
}

fn arranged(part: Part, layout: Layout) -> Option<Parts> {
    let Part { sources: [a, b, c], destination, .. } = part;
    Some(match layout {
        Layout::Reversed => smallvec![Part { sources: [b, a, c], ..part }],
        Layout::Pair if destination.width == 32 => {
            let half = |source, shift| Part {
                sources: [source, Source::ZERO, Source::ZERO],
                destination: Destination::field(destination.register, shift, 16),
                ..part
            };
            smallvec![half(a, 0), half(b, 16)]
        }
        Layout::Pair => return None,
        Layout::SaveExec => {
            let exec = Destination::whole(EXEC, destination.width);
            smallvec![Part::scalar_move(b, destination), Part { destination: exec, ..part }]
        }
        Layout::CompareToExec => {
            smallvec![part, Part { destination: Destination::whole(EXEC, 64), ..part }]
        }
        Layout::Plain | Layout::Accumulating | Layout::Mix(_) => smallvec![part],
    })
}
