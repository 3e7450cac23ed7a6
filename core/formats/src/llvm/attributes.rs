//! The attributes that bear on a function's results, read and written.

use std::fmt::Write;

use canonball_ir::{
    Classes, Controls, DenormalMode, Denormals, Environment, Flags, Float, Interface, PerFormat,
    Promise, Type,
};
use itertools::Itertools;
use strum::VariantArray;

use super::{
    Syntax,
    tokens::{Cursor, Kind},
};
use crate::unreadable::Result;

/// The words of `nofpclass`, the wider ones first.
const CLASS_WORDS: [(&str, Classes); 16] = [
    ("all", Classes::all()),
    ("nan", Classes::NAN),
    ("inf", Classes::INFINITY),
    ("zero", Classes::ZERO),
    ("sub", Classes::SUBNORMAL),
    ("norm", Classes::NORMAL),
    ("snan", Classes::SIGNALLING_NAN),
    ("qnan", Classes::QUIET_NAN),
    ("ninf", Classes::NEGATIVE_INFINITY),
    ("pinf", Classes::POSITIVE_INFINITY),
    ("nzero", Classes::NEGATIVE_ZERO),
    ("pzero", Classes::POSITIVE_ZERO),
    ("nsub", Classes::NEGATIVE_SUBNORMAL),
    ("psub", Classes::POSITIVE_SUBNORMAL),
    ("nnorm", Classes::NEGATIVE_NORMAL),
    ("pnorm", Classes::POSITIVE_NORMAL),
];

/// Each stands for a flag on every instruction of its function.
const LOOSENING: [(&str, Flags); 5] = [
    ("no-nans-fp-math", Flags::NNAN),
    ("no-infs-fp-math", Flags::NINF),
    ("no-signed-zeros-fp-math", Flags::NSZ),
    ("approx-func-fp-math", Flags::AFN),
    ("unsafe-fp-math", Flags::FAST_MATH),
];

/// The attributes that give a denormal mode, in either spelling.
pub(super) const MODE_NAMES: [&str; 3] =
    ["denormal_fpenv", "denormal-fp-math", "denormal-fp-math-f32"];

pub(super) const INTERFACE: &str = "canonball-interface";

/// Whether the attribute is part of what a function means, and so of its program.
pub(super) fn is_modelled(name: &str) -> bool {
    MODE_NAMES.contains(&name)
        || name == "strictfp"
        || LOOSENING.iter().any(|known| known.0 == name)
}

#[derive(Clone, Default)]
pub(super) struct FunctionAttributes {
    general: Option<Denormals>,
    overrides: PerFormat<Option<(Denormals, Controls)>>,
    pub(super) flags: Flags,
    pub(super) is_strict: bool,
    /// That of a stored program.
    pub(super) interface: Option<Interface>,
    /// Those that decide in which registers vectors are passed, as they are written.
    pub(super) target: String,
}

impl FunctionAttributes {
    pub(super) fn environment(&self) -> Environment {
        let uniform = Environment::uniform(self.general.unwrap_or_default());
        let overrides = Float::IEEE
            .into_iter()
            .filter_map(|float| Some((float, self.overrides[float as usize]?)));
        overrides.fold(uniform, |environment, (float, (denormals, controls))| {
            environment.with(float, denormals).with_controls(float, controls)
        })
    }

    pub(super) fn include(&mut self, group: &Self) {
        self.general = group.general.or(self.general);
        self.overrides = std::array::from_fn(|at| group.overrides[at].or(self.overrides[at]));
        self.flags |= group.flags;
        self.is_strict |= group.is_strict;
        self.target += &group.target;
    }

    /// Takes one attribute.
    pub(super) fn read(&mut self, cursor: &mut Cursor) -> Result<()> {
        let key = cursor.peek();
        match key.text {
            "naked" => return Err(cursor.outside("a naked function")),
            "strictfp" => (self.is_strict, _) = (true, cursor.advance()),
            "denormal_fpenv" => return self.read_fpenv(cursor),
            _ => cursor.skip_attribute()?,
        }
        if key.kind != Kind::Quoted || !cursor.eat("=") {
            return Ok(());
        }
        // LLVM takes any text for a mode, so the rest of the file is still good.
        let unknown = cursor.outside(format!("the denormal mode {:.40}", cursor.peek().text));
        let value = cursor.take(Kind::Quoted)?;
        let own_format = key.name().strip_prefix("canonball-").and_then(Float::from_suffix);
        match (key.name(), own_format) {
            ("denormal-fp-math", _) => self.general = Some(denormals(value).ok_or(unknown)?),
            ("denormal-fp-math-f32", _) => self.set_single(denormals(value).ok_or(unknown)?),
            (INTERFACE, _) => self.interface = value.parse().ok(),
            (_, Some(float)) => {
                self.overrides[float as usize] = Some(own_modes(value).ok_or(unknown)?)
            }
            ("target-cpu" | "target-features" | "min-legal-vector-width" | "use-soft-float", _) => {
                self.target += &format!(" {}=\"{value}\"", key.text);
            }
            (name, _) if value == "true" => {
                self.flags
                    .extend(LOOSENING.iter().filter(|known| known.0 == name).map(|known| known.1));
            }
            _ => {}
        }
        Ok(())
    }

    fn set_single(&mut self, denormals: Denormals) {
        self.overrides[Float::Single as usize] = Some((denormals, Controls::NONE));
    }

    /// `denormal_fpenv(OUT|IN, float: OUT|IN)`
    fn read_fpenv(&mut self, cursor: &mut Cursor) -> Result<()> {
        let mode = |cursor: &mut Cursor| {
            let known = DenormalMode::VARIANTS.iter().find(|&&mode| cursor.eat(&fpenv_word(mode)));
            known.copied().ok_or_else(|| cursor.expected("a denormal mode such as preservesign"))
        };
        cursor.advance();
        cursor.expect("(")?;
        let entry = |cursor: &mut Cursor| {
            let (is_single, output) = (cursor.eat("float:"), mode(cursor)?);
            let modes =
                Denormals { output, input: if cursor.eat("|") { mode(cursor)? } else { output } };
            if is_single {
                self.set_single(modes)
            } else {
                self.general = Some(modes)
            }
            Ok(())
        };
        cursor.list(")", entry).map(drop)
    }
}

fn fpenv_word(mode: DenormalMode) -> String {
    mode.to_string().replace('-', "")
}

fn denormals(value: &str) -> Option<Denormals> {
    let (output, input) = value.split_once(',').unwrap_or((value, value));
    let mode =
        |word: &str| if word.is_empty() { Some(DenormalMode::Ieee) } else { word.parse().ok() };
    Some(Denormals { output: mode(output)?, input: mode(input)? })
}

/// Such as `ieee,ieee specials rz` or `dynamic,dynamic default nnan nsz`.
fn own_modes(value: &str) -> Option<(Denormals, Controls)> {
    let (mut words, mut controls) = (value.split(' '), Controls::NONE);
    let denormals = denormals(words.next()?)?;
    for word in words {
        match (word, &mut controls.default_flags) {
            ("specials", _) => controls.preserves_specials = true,
            ("default", flags) => *flags = Some(Flags::empty()),
            (_, Some(flags)) => *flags |= Flags::from_word(word)? & Flags::FAST_MATH,
            (_, None) => controls.rounding = Flags::from_word(word)?.rounding(),
        }
    }
    Some((denormals, controls))
}

/// Each with a space before it.
pub(super) fn write_environment(environment: Environment, syntax: Syntax) -> String {
    let [general, single] = [Float::Double, Float::Single].map(|float| environment.of(float));
    let declared =
        [(general != Denormals::IEEE).then_some(general), (single != general).then_some(single)];
    let spelled = |prefixes: [&'static str; 2]| {
        prefixes.into_iter().zip(declared).filter_map(|(p, m)| Some((p, m?)))
    };
    let mut text = match syntax {
        Syntax::From23 if declared != [None; 2] => {
            let entry = |(prefix, m): (_, Denormals)| {
                format!("{prefix}{}|{}", fpenv_word(m.output), fpenv_word(m.input))
            };
            format!(" denormal_fpenv({})", spelled(["", "float: "]).map(entry).join(", "))
        }
        _ => spelled(["", "-f32"])
            .map(|(width, modes)| format!(" \"denormal-fp-math{width}\"=\"{modes}\""))
            .join(""),
    };
    for float in Float::IEEE {
        let (denormals, controls) = (environment.of(float), environment.controls(float));
        if controls != Controls::NONE || float != Float::Single && denormals != general {
            let words = (controls.preserves_specials.then(|| "specials".to_owned()).into_iter())
                .chain(controls.rounding.into_iter().flat_map(|rounding| rounding.flag().words()))
                .chain(controls.default_flags.map(|_| "default".to_owned()))
                .chain(controls.default_flags.into_iter().flat_map(Flags::words));
            let words = [denormals.to_string()].into_iter().chain(words).join(" ");
            write!(text, " \"canonball-{}\"=\"{words}\"", float.suffix())
                .expect("a string takes any text");
        }
    }
    text
}

impl Cursor<'_, '_> {
    /// The attributes of an argument or a result, and whatever keywords stand among them.
    pub(super) fn promise(&mut self, is_past: impl Fn(&Self) -> bool) -> Result<Promise> {
        let mut promise = Promise::NONE;
        while !is_past(self) {
            match self.peek().text {
                "nofpclass" => promise.never |= self.classes()?,
                "range" => promise.range = Some(self.range()?),
                "noundef" => (promise.defined, _) = (true, self.advance()),
                word @ ("byval" | "inalloca" | "preallocated") => {
                    return Err(self.outside(format!("a {word} argument")));
                }
                "align" | "cc" => {
                    self.position += 1 + usize::from(self.peek_past(1).kind == Kind::Number)
                }
                _ if self.peek().kind == Kind::Quoted => {
                    self.position += if self.peek_past(1).text == "=" { 3 } else { 1 };
                }
                _ if self.peek().kind == Kind::Word => self.skip_attribute()?,
                "(" => self.skip()?,
                _ => break,
            }
        }
        Ok(promise)
    }

    fn classes(&mut self) -> Result<Classes> {
        self.advance();
        self.expect("(")?;
        let mut classes = Classes::empty();
        while !self.eat(")") {
            match CLASS_WORDS.iter().find(|(word, _)| self.eat(word)) {
                Some((_, named)) => classes |= *named,
                None => classes |= Classes::from_bits_truncate(self.number()?),
            }
        }
        Ok(classes)
    }

    fn range(&mut self) -> Result<[u64; 2]> {
        self.advance();
        self.expect("(")?;
        let ty = self.ty()?;
        let ends = self.list(")", |cursor| Ok(cursor.constant(ty)?.bits().next()))?;
        match ends[..] {
            [Some(first), Some(end)] if first != end => Ok([first, end]),
            _ => Err(self.outside("an empty range")),
        }
    }
}

/// Each with a space after it.
pub(super) fn write_promise(promise: Promise, ty: Type) -> String {
    let mut text = if promise.defined { "noundef ".to_owned() } else { String::new() };
    if let Some([first, end]) = promise.range.map(|ends| ends.map(|bits| ty.scalar.signed(bits))) {
        text += &format!("range({} {first}, {end}) ", ty.scalar);
    }
    if !promise.never.is_empty() {
        let (mut left, mut words) = (promise.never, Vec::new());
        for (word, covers) in CLASS_WORDS {
            if left.contains(covers) {
                left -= covers;
                words.push(word);
            }
        }
        text += &format!("nofpclass({}) ", words.join(" "));
    }
    text
}
