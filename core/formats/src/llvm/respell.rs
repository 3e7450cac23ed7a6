//! From one release's spelling of a module to another's.
//!
//! LLVM 23 writes denormal modes and float literals in new ways, which its predecessors cannot parse.
//! It takes the old literals, but it silently ignores the old attribute, and then compiles the function
//! as if nothing flushed.

use std::ops::Range;

use canonball_ir::{Float, Lane, Scalar};

use super::{
    Module, Syntax,
    attributes::{FunctionAttributes, MODE_NAMES, write_environment},
    constant::float_bits,
    editor::Editor,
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

impl Module<'_> {
    /// A function's mode can be in several attributes and groups, so each function gets the whole of its own.
    fn respell_modes(&self, syntax: Syntax, editor: &mut Editor) {
        let is_mode = |tokens: &Range<usize>| {
            MODE_NAMES.contains(&self.tokens.cursor(tokens.start).peek().name())
        };
        for group in self.group_tokens.values() {
            self.each_attribute(group.clone())
                .filter(is_mode)
                .for_each(|tokens| editor.replace(tokens, PLACEHOLDER));
        }
        for definition in &self.definitions {
            let mut modes = FunctionAttributes::default();
            let mut all = self.attributes_of(definition).filter(is_mode);
            if all.try_for_each(|tokens| modes.read(&mut self.tokens.cursor(tokens.start))).is_err()
            {
                continue;
            }
            let mut respelled = write_environment(modes.environment(), syntax);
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
                (Kind::Word, "bfloat" | "x86_fp80" | "fp128" | "ppc_fp128") => float = None,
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
    use crate::language::Functions;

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
            .map(|(name, _)| module.lift_as(name, None).unwrap().program)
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
    fn a_mode_that_is_partly_in_a_group_stays_whole() {
        let old = "define float @a(float %x) \"denormal-fp-math-f32\"=\"ieee\" #0 { ret float %x }\n\
                   attributes #0 = { nounwind \"denormal-fp-math\"=\"preserve-sign\" }";
        let new = Syntax::From23.respell(old).unwrap();
        assert_eq!((programs(&new), new.matches("denormal_fpenv").count()), (programs(old), 1));
    }
}
