//! Searching for words in many texts.

/// In lower case. Most texts that lack a word are told by `trigrams` alone, which is a Bloom filter.
#[derive(Default)]
pub(super) struct Text {
    letters: String,
    trigrams: [u64; 16],
}

impl Text {
    pub(super) fn new(text: &str) -> Self {
        let mut new = Self { letters: text.to_lowercase(), ..Self::default() };
        for trigram in new.letters.as_bytes().array_windows() {
            let ([a, b, c], spread) = (*trigram, 0x9e37_79b1);
            let bit = u32::from_le_bytes([a, b, c, 0]).wrapping_mul(spread) >> 22;
            new.trigrams[bit as usize / 64] |= 1 << (bit % 64);
        }
        new
    }

    pub(super) fn len(&self) -> usize {
        self.letters.len()
    }

    pub(super) fn contains(&self, word: &Self) -> bool {
        let lacking = self
            .trigrams
            .iter()
            .zip(word.trigrams)
            .fold(0, |lacking, (own, wanted)| lacking | wanted & !own);
        lacking == 0 && self.letters.contains(&word.letters)
    }
}
