//! From one release's spelling of a module to another's.
//!
//! LLVM 23 writes denormal modes and float literals in new ways, which its predecessors cannot parse.
//! It takes the old literals, but it silently ignores the old attribute, and then compiles the function
//! as if nothing flushed.

use std::ops::Range;

use canonball_ir::{Environment, Float, Lane, Scalar};
use itertools::Itertools;

use super::{
    Module, Syntax,
    attributes::{FunctionAttributes, MODE_NAMES, write_environment},
    constant::{float_bits, own_bits_prefix},
    editor::Editor,
    module::Definition,
    tokens::Kind,
    write_instruction::lane,
};

/// LLVM refuses a group of attributes that is empty.
const PLACEHOLDER: &str = "\"mode-is-on-each-function\"";

impl Syntax {
    /// The module with the same meaning and lines, in this syntax. `None` if it needs no change, or is no module.
    pub fn respell(self, text: &str) -> Option<String> {
        let module = Module::index(text).ok()?;
        let mut editor = Editor::new(&module);
        let foreign_mode = match self {
            Self::Before23 => "denormal_fpenv",
            Self::From23 => "\"denormal-fp-math",
        };
        if text.contains(foreign_mode) {
            module.respell_modes(self, &mut editor);
        }
        if self == Self::Before23 {
            module.respell_literals(&mut editor);
        }
        Some(editor.finish()).filter(|new| new != text)
    }
}

/// Each denormal mode in the module, as releases before 23 spell it and as the later ones do.
pub fn mode_spellings(text: &str) -> Vec<[String; 2]> {
    let Ok(module) = Module::index(text) else { return Vec::new() };
    let environments = module.definitions.iter().filter_map(|own| module.declared_modes(own));
    let both = |environment| {
        [Syntax::Before23, Syntax::From23]
            .map(|syntax| write_environment(environment, syntax).trim().to_owned())
    };
    environments.map(both).filter(|[old, new]| old != new).unique().collect()
}

/// How releases before 23 print the literal `text`, and how the later ones do.
pub fn literal_spellings(text: &str, float: Float) -> Option<[String; 2]> {
    let bits = float_bits(text, float)?;
    let (value, sign) = (float.to_f64(bits), if float.is_negative(bits) { '-' } else { '+' });
    // Both try six digits, and print seven.
    let short = format!("{value:.5e}").split_once('e').and_then(|(digits, exponent)| {
        Some(format!("{digits}0e{:+03}", exponent.parse::<i32>().ok()?))
    });
    let old = match (own_bits_prefix(float), &short) {
        (Some(prefix), _) => format!("{prefix}{bits:04X}"),
        (None, Some(short)) if short.parse() == Ok(value) => short.clone(),
        (None, _) => format!("0x{:X}", float.convert(bits, Float::Double)),
    };
    let payload = bits & (float.quiet_bit() - 1);
    let new = match short.filter(|short| float.parse(short) == Some(bits)) {
        Some(short) => short,
        None if value.is_infinite() => format!("{sign}inf"),
        None if value.is_finite() => format!("f0x{bits:00$X}", float.width() as usize / 4),
        None if payload == 0 => format!("{sign}qnan"),
        None if bits & float.quiet_bit() == 0 => format!("{sign}snan(0x{payload:X})"),
        None => format!("{sign}nan(0x{payload:X})"),
    };
    Some([old, new])
}

impl Module<'_> {
    fn is_mode(&self, tokens: &Range<usize>) -> bool {
        MODE_NAMES.contains(&self.tokens.cursor(tokens.start).peek().name())
    }

    fn declared_modes(&self, definition: &Definition) -> Option<Environment> {
        let mut modes = FunctionAttributes::default();
        let mut all = self.attributes_of(definition).filter(|tokens| self.is_mode(tokens));
        all.try_for_each(|tokens| modes.read(&mut self.tokens.cursor(tokens.start))).ok()?;
        Some(modes.environment())
    }

    /// A function's mode can be in several attributes and groups, so each function gets the whole of its own.
    fn respell_modes(&self, syntax: Syntax, editor: &mut Editor) {
        let is_mode = |tokens: &Range<usize>| self.is_mode(tokens);
        for group in self.group_tokens.values() {
            let (modes, others): (Vec<_>, Vec<_>) =
                self.each_attribute(group.clone()).partition(is_mode);
            let left = if others.is_empty() { PLACEHOLDER } else { "" };
            modes.into_iter().for_each(|tokens| editor.replace(tokens, left));
        }
        for definition in &self.definitions {
            let Some(environment) = self.declared_modes(definition) else { continue };
            let mut respelled = write_environment(environment, syntax);
            for tokens in self.each_attribute(definition.attributes..definition.body) {
                let first = self.tokens.cursor(tokens.start).peek();
                let kept = match first.kind {
                    Kind::Group => first.text,
                    _ if is_mode(&tokens) => "",
                    _ => continue,
                };
                editor.replace(tokens, format!("{} {kept}", std::mem::take(&mut respelled)).trim());
            }
        }
    }

    /// A literal is of the last float type that was named before it.
    fn respell_literals(&self, editor: &mut Editor) {
        let (mut cursor, mut float) = (self.tokens.cursor(0), None);
        while !cursor.is_at_end() {
            let token = cursor.advance();
            match (token.kind, token.text) {
                (Kind::Word, word) if let Some(named) = Float::from_name(word) => {
                    float = Some(named)
                }
                (Kind::Word, "x86_fp80" | "fp128" | "ppc_fp128") => float = None,
                (Kind::Number, text) => {
                    if let Some(old) = float.and_then(|float| old_literal(text, float)) {
                        editor.replace(cursor.position - 1..cursor.position, old);
                    }
                }
                _ => {}
            }
        }
    }
}

/// `None` if releases before 23 take it as it is: as hexadecimal bits, or as a decimal that is exact.
fn old_literal(text: &str, float: Float) -> Option<String> {
    let bits = float_bits(text, float)?;
    let is_bits = text.starts_with("0x") && !text.contains('.');
    let is_exact = !text.contains('n') && text.parse() == Ok(float.to_f64(bits));
    (!is_bits && !is_exact).then(|| lane(Scalar::Float(float), Lane::Bits(bits)).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{language::Functions, lift::Wanted};

    const NEW: &str = "\
define float @a(float %x, half %h) local_unnamed_addr #0 {
  %a = fadd float %x, 1.000000e-01
  %b = fmul float %a, +inf
  %c = fdiv float %b, +snan(0x200000)
  %d = fsub half %h, 5.960460e-08
  %e = fpext half %d to float
  %f = call float @llvm.fma.f32(float %c, float %e, float f0x40490FDB)
  ret float %f
}
define double @b(double %x) denormal_fpenv(positivezero) {
  %a = fadd double %x, 2.500000e+00
  ret double %a
}
attributes #0 = { denormal_fpenv(ieee|dynamic, float: preservesign) }
";

    fn programs(text: &str) -> Vec<canonball_ir::Program> {
        let module = Module::index(text).unwrap();
        module
            .functions()
            .iter()
            .map(|(name, _)| module.lift_as(name, Wanted::FirstResult).unwrap().remove(0).program)
            .collect()
    }

    #[test]
    fn each_syntax_keeps_the_meaning_and_the_lines() {
        let old = Syntax::Before23.respell(NEW).unwrap();
        for new_word in ["fpenv", "f0x", "+inf", "snan", "e-01", "e-08"] {
            assert!(!old.contains(new_word), "{old}");
        }
        assert!(old.contains("2.500000e+00"), "{old}");
        let new = Syntax::From23.respell(&old).unwrap();
        assert!(!new.contains("denormal-fp-math"), "{new}");
        for text in [&old, &new] {
            assert_eq!(
                (programs(text), text.lines().count()),
                (programs(NEW), NEW.lines().count())
            );
        }
        assert_eq!((Syntax::Before23.respell(&old), Syntax::From23.respell(NEW)), (None, None));
    }

    #[test]
    fn a_literal_is_spelled_as_releases_22_and_23_print_it() {
        for (float, old, new) in [
            (Float::Half, "0xH0001", "5.960460e-08"),
            (Float::Single, "-0.000000e+00", "-0.000000e+00"),
            (Float::Single, "0x3FB99999A0000000", "1.000000e-01"),
            (Float::Single, "0x3810000000000000", "f0x00800000"),
            (Float::Single, "0x7FF4000000000000", "+snan(0x200000)"),
            (Float::Single, "0xFFF8000020000000", "-nan(0x1)"),
            (Float::Double, "0x10000000000000", "f0x0010000000000000"),
            (Float::Double, "4.940660e-324", "4.940660e-324"),
            (Float::Double, "0xFFF0000000000000", "-inf"),
            (Float::Double, "0x7FF8000000000000", "+qnan"),
        ] {
            for text in [old, new] {
                assert_eq!(literal_spellings(text, float), Some([old.into(), new.into()]));
            }
        }
    }

    #[test]
    fn a_mode_that_is_partly_in_a_group_stays_whole() {
        let old = "define float @a(float %x) \"denormal-fp-math-f32\"=\"ieee\" #0 { ret float %x }\n\
                   attributes #0 = { nounwind \"denormal-fp-math\"=\"preserve-sign\" }";
        let new = Syntax::From23.respell(old).unwrap();
        assert_eq!((programs(&new), new.matches("denormal_fpenv").count()), (programs(old), 1));
        assert!(!new.contains(PLACEHOLDER), "{new}");
    }
}
