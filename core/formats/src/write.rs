//! Writing, whatever the dialect.

use canonball_ir::{Dialect, Flags, Op, Program};

use crate::{Artifact, Format, Named, calling::Style, language::Language};

pub(crate) const fn language_of(dialect: Dialect) -> &'static dyn Language {
    Format::of(dialect).language().expect("the row that names a dialect names its language")
}

/// Whether the dialect can say all that `program` means.
pub fn expresses(program: &Program, dialect: Dialect) -> bool {
    language_of(dialect).expresses(program, dialect)
}

/// The dialect must express each program. `style` is for LLVM IR; in the other dialects the module
/// has entry points that run the programs on [`Cells`](crate::Cells).
pub fn write_module(programs: &[Named], dialect: Dialect, style: Style) -> Artifact {
    let module = language_of(dialect).write(programs, dialect, style);
    Artifact::new(
        Format::of(dialect),
        module.expect("a dialect that expresses programs is written"),
    )
}

/// What the dialect calls `op` with these flags on float, if it has it.
pub fn spelling(op: Op, flags: Flags, dialect: Dialect) -> Option<String> {
    language_of(dialect).spelling(op, flags, dialect)
}

/// What the dialect calls each fast-math flag among the `flags`.
pub fn fast_math_names(flags: Flags, dialect: Dialect) -> Vec<String> {
    language_of(dialect).fast_math_names(flags)
}
