//! How a program is spelled, wrapped and called. Only LLVM IR has a choice, and the other languages ignore it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub form: Form,
    /// The major release of the LLVM that will read it.
    pub release: u32,
}

impl Style {
    pub const STORED: Self = Self { form: Form::Function, release: 22 };
}

/// Release 23 changed how denormal modes and float literals are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Syntax {
    Before23,
    From23,
}

impl Syntax {
    pub const fn of(release: u32) -> Self {
        if release < 23 { Self::Before23 } else { Self::From23 }
    }

    /// The last release with the old syntax, or the first with the new.
    pub const fn release(self) -> u32 {
        match self {
            Self::Before23 => 22,
            Self::From23 => 23,
        }
    }
}

/// How a program is wrapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// A function that returns its result.
    Function,
    /// A SPIR kernel that stores its result through a first argument. Only a kernel can carry
    /// SPIR-V's execution modes. ContractionOff must be named for `llc`, which drops its default
    /// once any mode is; the translator derives that mode, and aborts if it is named as well.
    Kernel { names_contraction_off: bool },
    /// A SPIR function, which one kernel calls together with all the others. A device builds and
    /// launches kernels one by one, which takes far too long. OpenCL offers no denormal mode.
    Dispatched { names_contraction_off: bool },
}

/// How a function is called.
#[derive(Clone, Default, Hash)]
pub struct Convention {
    /// It gives its result through a first argument, as a kernel does.
    pub stores_result: bool,
    /// The positions of the arguments that are pointers.
    pub pointers: Vec<usize>,
    /// The type that it returns, as it is written.
    pub returns: String,
    /// Those that decide in which registers vectors are passed, each with a space before it.
    pub attributes: String,
}
