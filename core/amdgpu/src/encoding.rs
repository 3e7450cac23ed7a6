//! The words that RADV prints beside an instruction. Its disassembler is often older than the chip, and then
//! the text lacks bits of a literal or of `op_sel`. The formats are in the guides' "Microcode Formats".

use canonball_ir::Float;
use smallvec::SmallVec;

#[derive(Default)]
pub(crate) struct Encoding(SmallVec<[u32; 4]>);

impl Encoding {
    /// It has no words unless the `comment` of the instruction's line is RADV's.
    pub(crate) fn in_comment(comment: &str) -> Self {
        let word = |text: &str| u32::from_str_radix(text, 16).ok().filter(|_| text.len() == 8);
        Self(comment.split_whitespace().map_while(word).collect())
    }

    /// The text of gfx11's `v_mov_b16`, which the disassembler of LLVM 15 takes to be invalid.
    pub(crate) fn as_half_move(&self) -> Option<String> {
        let word = *self.0.first().filter(|&word| word & 0xfe01_fe00 == 0x7e00_3800)?;
        let source = match word & 0x1ff {
            register @ 0..106 => format!("s{register}"),
            constant @ 128..=192 => (constant - 128).to_string(),
            constant @ 193..=208 => format!("-{}", constant - 192),
            register @ 256.. => format!("v{}", register - 256),
            _ => return None,
        };
        Some(format!("v_mov_b16_e32 v{}, {source}", word >> 17 & 0xff))
    }

    /// The first two words of the VOP3 and VOP3P formats.
    fn long_form(&self, is_packed: bool) -> Option<[u32; 2]> {
        let &[first, second] = self.0.first_chunk()?;
        let has_packed_format = first >> 26 == 0x33 || first >> 23 == 0x1a7;
        let is_long = has_packed_format || matches!(first >> 26, 0x34 | 0x35);
        (is_long && has_packed_format == is_packed).then_some([first, second])
    }

    /// That of the source at this `position`, if it has one.
    pub(crate) fn literal_at(&self, position: usize) -> Option<u32> {
        let [_, sources] = self.long_form(true).or(self.long_form(false))?;
        self.0.get(2).copied().filter(|_| sources >> (9 * position) & 0x1ff == 0xff)
    }

    /// The inline constant that the `text` of a 16-bit integer operand stands for, if any. The
    /// disassembler prints such a float as the bits of a half, just as it would a literal.
    pub(crate) fn inline_float(&self, text: &str) -> Option<f64> {
        let bits = u16::from_str_radix(text.strip_prefix("0x")?, 16).ok()?;
        let own_words = 1 + usize::from(self.long_form(true).or(self.long_form(false)).is_some());
        let is_literal = self.0.get(own_words..)?.iter().any(|&word| word as u16 == bits);
        (!is_literal).then(|| Float::Half.to_f64(bits.into()))
    }

    /// For three sources and the destination.
    pub(crate) fn op_sel(&self) -> Option<SmallVec<[bool; 4]>> {
        let [first, _] = self.long_form(false)?;
        Some((11..15).map(|bit| first >> bit & 1 == 1).collect())
    }
}
