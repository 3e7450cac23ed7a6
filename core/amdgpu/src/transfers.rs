//! From the line of a load or a store to its parts, one for each word.
//!
//! There is one memory: a function's stack, or the cells that all of a shader's buffers are bound to.

use crate::{
    instruction::{Destination, Kind, Operation, Part, Parts, Rest, Source},
    syntax::{self, Line},
};

/// They say how caches are used.
const HINTS: [&str; 9] = ["offen", "glc", "slc", "dlc", "nt", "sc0", "sc1", "th", "scope"];

/// `None` for whatever is not understood.
pub(crate) fn parts(line: &mut Line) -> Option<Parts> {
    let (space, size, is_store) = match line.mnemonic.split_once("_load_") {
        Some((space, size)) => (space, size, false),
        None => line.mnemonic.split_once("_store_").map(|(space, size)| (space, size, true))?,
    };
    let (data, address) = match (space, &line.operands[..]) {
        ("buffer", &[data, lane, _, wave]) => (data, [lane, wave]),
        ("s_buffer", &[data, _, wave]) => (data, ["off", wave]),
        ("scratch", &[lane, data, wave]) if is_store => (data, [lane, wave]),
        ("scratch", &[data, lane, wave]) => (data, [lane, wave]),
        _ => return None,
    };
    let [lane, wave] = address.map(|text| match text {
        "off" => Some(Source::ZERO),
        _ => syntax::source(text, Kind::WORD),
    });
    let offset = u16::try_from(line.take("offset").map_or(Some(0), syntax::number)?).ok()?;
    for hint in HINTS {
        line.take(hint);
    }
    let (data, is_half) = (syntax::registers(data)?, size.contains("d16"));
    let shift = data.half.unwrap_or(if size.contains("hi") { 16 } else { 0 });
    let kind = size.split('_').find_map(element)?;
    let word = |at: usize| {
        let (offset, bytes) = (u32::from(offset) + 4 * at as u32, kind.used / 8);
        let mut destination = Destination::whole(data.first + at, 32);
        if is_half {
            // LLVM, `d16PreservesUnusedBits`: it is zeroed where the registers have ECC.
            destination = Destination { shift, width: 16, rest: Rest::KeptOrZeroed, ..destination };
        }
        let stored = Source { shift, ..Source::register(data.first + at, Kind::WORD) };

        Some(Part {
            operation: match is_store {
                true => Operation::Store { offset, bytes },
                false => Operation::Load { offset, bytes },
            },
            sources: [stored, lane?, wave?],
            result: kind,
            is_per_lane: space != "s_buffer",
            ..Part::scalar_move(Source::ZERO, destination)
        })
    };
    (0..data.count).map(word).collect()
}

/// What each register takes, by either generation's name for it.
fn element(size: &str) -> Option<Kind> {
    Some(match size {
        "ubyte" | "byte" | "u8" | "b8" => Kind::WORD.low(8),
        "sbyte" | "i8" => Kind { used: 8, ..Kind::signed(32) },
        "ushort" | "short" | "u16" | "b16" => Kind::WORD.low(16),
        "sshort" | "i16" => Kind { used: 16, ..Kind::signed(32) },
        "b32" | "b64" | "b96" | "b128" | "b256" | "b512" => Kind::WORD,
        _ => return size.starts_with("dword").then_some(Kind::WORD),
    })
}
