//! What a program remembers of the function that it was read from, where that has loops, memory or
//! calls, which a program has not. Nothing here bears on what the program returns.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

const EXTERNAL: &str = "external;";

/// What holds a value that goes into a function or comes out of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Holder {
    /// An offset in this is the number of a field.
    Result,
    Argument,
    /// The memory that an argument points to.
    Pointee,
    /// A shader's buffer, by its position among those that the function uses.
    Buffer,
    Global,
    /// What the calls of an unknown function return, call after call.
    CallResults,
    /// What those calls are given as one argument.
    CallArguments,
    /// How many calls there are of one that gives nothing.
    Calls,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Area {
    pub holder: Holder,
    /// Of the argument or the buffer.
    pub position: usize,
    /// Of the global or the callee.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub area: Area,
    pub offset: u64,
}

/// Where the function finds each of the program's arguments, and where it leaves the program's result. A
/// function with several results is read as one program for each.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Interface {
    pub inputs: Vec<Place>,
    pub output: Place,
    /// Whether the function has what only the model can supply: a global, a declared callee or a scalable vector.
    pub is_external: bool,
}

/// A function in LLVM IR, without its name and its modes, that needs only some declarations.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FunctionText {
    pub result: String,
    pub params: Vec<String>,
    pub is_strict: bool,
    /// Labels and instructions.
    pub lines: Vec<String>,
    pub declarations: Vec<String>,
}

impl FunctionText {
    /// Whether a branch goes to a block above it.
    pub fn has_loop(&self) -> bool {
        let mut above = std::collections::HashSet::new();
        self.lines.iter().any(|line| {
            above.extend(line.strip_suffix(':'));
            line.split("label %").skip(1).any(|rest| {
                rest.split([',', ' ']).next().is_some_and(|label| above.contains(label))
            })
        })
    }
}

impl Area {
    /// From one value to the next, among those of a function's calls.
    pub const CALL_BYTES: u64 = 128;
    /// The callee that stands for a volatile store to `undef`.
    pub const VOLATILE_STORE: &str = "store volatile";

    pub const fn at(holder: Holder, position: usize) -> Self {
        Self { holder, position, name: String::new() }
    }

    pub const fn place(self, offset: u64) -> Place {
        Place { area: self, offset }
    }
}

impl Place {
    /// Arguments, fields and calls count from 1.
    pub fn describe(&self) -> String {
        let (Area { holder, position, name }, offset) = (&self.area, self.offset);
        let (argument, call) = (position + 1, offset / Area::CALL_BYTES + 1);
        // A name may come from a worker, and goes into reports.
        let is_store = name == Area::VOLATILE_STORE;
        let name: String = name
            .chars()
            .filter(|&c| c.is_ascii_alphanumeric() || "_.".contains(c))
            .take(60)
            .collect();
        match holder {
            Holder::Result if offset == 0 => "the result".to_owned(),
            Holder::Result => format!("field {} of the result", offset + 1),
            Holder::Argument => format!("argument {argument}"),
            Holder::Pointee => format!("what argument {argument} points to"),
            Holder::Buffer => format!("member {call} of buffer {argument}"),
            Holder::Global => format!("@{name}"),
            Holder::CallResults => format!("the result of call {call} of @{name}"),
            Holder::Calls if is_store => "the number of volatile stores".to_owned(),
            Holder::Calls => format!("the number of calls of @{name}"),
            Holder::CallArguments if is_store => {
                format!("volatile store {call}")
            }
            Holder::CallArguments => format!("argument {argument} of call {call} of @{name}"),
        }
    }
}

impl Interface {
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.inputs.iter().chain([&self.output])
    }

    pub fn has(&self, holder: Holder) -> bool {
        self.places().any(|place| place.area.holder == holder)
    }
}

/// The inputs and then the output, as they are stored.
impl fmt::Display for Interface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_external { EXTERNAL } else { "" })?;
        self.places().try_for_each(|Place { area: Area { holder, position, name }, offset }| {
            write!(f, "{holder}:{position}:{offset}:{name};")
        })
    }
}

impl FromStr for Interface {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let place = |text: &str| {
            let mut parts = text.splitn(4, ':');
            let (holder, position) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            let (offset, name) = (parts.next()?.parse().ok()?, parts.next()?.to_owned());
            Some(Area { holder, position, name }.place(offset))
        };
        let (is_external, text) = (text.starts_with(EXTERNAL), text.trim_start_matches(EXTERNAL));
        let mut inputs =
            text.split_terminator(';').map(place).collect::<Option<Vec<_>>>().ok_or(())?;
        Ok(Self { output: inputs.pop().ok_or(())?, inputs, is_external })
    }
}
