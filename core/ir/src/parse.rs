//! Values as people type them.

use crate::{Float, Lane, Literal, Scalar, Type};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:.80?} is no {ty}; write {}", advice(*ty))]
pub struct LiteralError {
    text: String,
    ty: Type,
}

fn advice(ty: Type) -> String {
    let one = Literal::splat(ty, ty.format().map_or(1, Float::one));
    match ty.scalar {
        _ if ty.is_vector() => format!("{} lanes, as in {one}", ty.lanes),
        Scalar::Float(_) => format!("bits such as {one}, or a number such as 1.5, 0x1p-3 or -inf"),
        Scalar::Int(_) => format!("bits such as {one}, or a whole number that fits"),
    }
}

impl Literal {
    /// Reads what `Display` writes, and numbers in place of bits. One lane stands for all.
    pub fn parse(text: &str, ty: Type) -> Result<Self, LiteralError> {
        let lower = text.trim().to_ascii_lowercase();
        let vector = lower.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        let lane = |word: &str| match word {
            "undef" => Some(Lane::Undef),
            "poison" => Some(Lane::Poison),
            _ => ty.scalar.parse(word).map(Lane::Bits),
        };
        let literal = match vector {
            Some(lanes) => {
                let words = lanes.split(|c: char| c == ',' || c.is_whitespace());
                let lanes = words.filter(|word| !word.is_empty()).map(lane).collect::<Option<_>>();
                lanes.map(|lanes| Self { ty, lanes })
            }
            None => lane(&lower).map(|lane| Self::filled(ty, lane)),
        };
        literal.filter(Self::fits_its_type).ok_or_else(|| LiteralError { text: text.into(), ty })
    }

    /// Splits `1.0, <2, 3>` into its values.
    pub fn split_list(text: &str) -> impl Iterator<Item = &str> {
        let mut in_vector = false;
        text.split(move |character| {
            in_vector = character == '<' || in_vector && character != '>';
            character == ',' && !in_vector
        })
    }
}

impl Scalar {
    fn parse(self, word: &str) -> Option<u64> {
        match (word.strip_prefix("0x").filter(|digits| !digits.contains(['.', 'p'])), self) {
            (Some(digits), _) => u64::from_str_radix(&digits.replace('_', ""), 16).ok(),
            (None, Self::Float(float)) => float.parse(word),
            (None, Self::BOOL) if word == "true" || word == "false" => {
                Some((word == "true").into())
            }
            (None, Self::Int(_)) => {
                let range = -i128::from(self.sign_bit())..=i128::from(self.mask());
                let number = word.parse().ok().filter(|number| range.contains(number))?;
                Some(number as u64 & self.mask())
            }
        }
    }
}

impl Float {
    /// A decimal or hexadecimal number, rounded to nearest; `inf`; or `nan`, `qnan` or `snan`, with
    /// a payload as in `nan(0x1)`. Any may have a sign.
    pub fn parse(self, word: &str) -> Option<u64> {
        let sign = if word.starts_with('-') { self.sign_bit() } else { 0 };
        let word = word.strip_prefix(['-', '+']).unwrap_or(word);
        let (word, payload) = match word.strip_suffix(')').and_then(|w| w.split_once("(0x")) {
            Some((word, digits)) => (word, Some(u64::from_str_radix(digits, 16).ok()?)),
            None => (word, None),
        };
        let magnitude = match word {
            _ if payload >= Some(self.quiet_bit()) || word.starts_with(['-', '+']) => return None,
            "nan" | "qnan" => self.preferred_nan() | payload.unwrap_or(0),
            "snan" if payload != Some(0) => {
                self.infinity() | payload.unwrap_or(self.quiet_bit() >> 1)
            }
            _ if payload.is_some() => return None,
            _ if word.starts_with("0x") => {
                self.nearest(hexf_parse::parse_hexf64(word, false).ok()?)
            }
            // Through double, a float could be rounded twice.
            _ if self == Self::Single => word.parse::<f32>().ok()?.to_bits().into(),
            _ => self.nearest(word.parse().ok()?),
        };
        Some(sign | magnitude)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str, ty: Type) -> Option<String> {
        Literal::parse(text, ty).ok().map(|literal| literal.to_string())
    }

    #[test]
    fn a_float_is_bits_or_a_number() {
        for (text, bits) in [
            (" 0X7FC0_0001 ", "0x7fc00001"),
            ("1", "0x3f800000"),
            ("-0", "0x80000000"),
            ("1e-45", "0x00000001"),
            ("0x1p-149", "0x00000001"),
            ("-0x1.8P+1", "0xc0400000"),
            ("-Infinity", "0xff800000"),
            ("NaN", "0x7fc00000"),
            ("-snan", "0xffa00000"),
            ("+nan(0x1)", "0x7fc00001"),
        ] {
            assert_eq!(parsed(text, Type::float(Float::Single)).as_deref(), Some(bits), "{text}");
        }
        for wrong in ["", "0x", "0x100000000", "--1", "1,5", "snan(0x0)", "1(0x1)", "one"] {
            assert_eq!(parsed(wrong, Type::float(Float::Single)), None, "{wrong}");
        }
    }

    #[test]
    fn an_integer_must_fit_signed_or_unsigned() {
        let bytes = ["-128", "255", "-129", "256", "1.0"].map(|text| parsed(text, Type::int(8)));
        assert_eq!(bytes, [Some("0x80".into()), Some("0xff".into()), None, None, None]);
        assert_eq!(parsed("True", Type::BOOL).unwrap(), "0x1");
    }

    #[test]
    fn a_vector_has_all_its_lanes_or_one_for_all() {
        let pair = Type::float(Float::Half).with_lanes(2);
        assert_eq!(parsed("<0x1 poison>", pair).unwrap(), "<0x0001 poison>");
        assert_eq!(parsed("<1, -2>", pair).unwrap(), "<0x3c00 0xc000>");
        assert_eq!(parsed("inf", pair).unwrap(), "<0x7c00 0x7c00>");
        for wrong in ["<0x1>", "<0x1 0x10000>", "<0x1 0x2 0x3>", "0x1 0x2"] {
            assert_eq!(parsed(wrong, pair), None, "{wrong}");
        }
        assert_eq!(Literal::split_list("1,<2, 3>,4").collect::<Vec<_>>(), ["1", "<2, 3>", "4"]);
    }
}
