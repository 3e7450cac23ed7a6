//! An artifact's functions, whatever its format. Each is lifted only when it is asked for.

use std::ops::Deref;

use canonball_ir::Program;

use crate::{
    Artifact, Lifted, Named, Unreadable, calling::Style, language::Functions, unreadable::Result,
};

pub struct Module<'a> {
    artifact: &'a Artifact,
    file: Box<dyn Functions + 'a>,
}

impl Artifact {
    /// Fails if the file as a whole is cut short or is something else.
    pub fn open(&self) -> Result<Module<'_>> {
        let format = self.format();
        let language = format.language().ok_or_else(|| Unreadable::outside(format.to_string()))?;
        Ok(Module { artifact: self, file: language.read(self.bytes())? })
    }
}

impl<'a> Deref for Module<'a> {
    type Target = dyn Functions + 'a;

    fn deref(&self) -> &Self::Target {
        &*self.file
    }
}

impl Module<'_> {
    /// What a function without a result stores through its first argument, or in a buffer, is its
    /// result.
    pub fn lift(&self, name: &str) -> Result<Lifted> {
        self.lift_as(name, None)
    }

    pub fn program(&self, name: &str) -> Result<Program> {
        Ok(self.lift(name)?.program)
    }

    /// Lifts what a stage made of `source`, so that the two take and give the same types.
    pub fn counterpart(&self, name: &str, source: &Program) -> Result<Program> {
        let program = self.lift_as(name, Some(source))?.program;
        if !program.signature().eq(source.signature()) {
            return Err(Unreadable::outside("a changed signature"));
        }
        Ok(program)
    }

    /// The module as a tool should be given it, so that each of the functions `names` comes back
    /// with its name and its meaning. Of LLVM IR, the other functions are left out.
    pub fn excerpt(&self, names: &[&str]) -> Artifact {
        match self.write_excerpt(names) {
            Some(excerpt) => Artifact::new(self.artifact.format(), excerpt),
            None => self.artifact.clone(),
        }
    }

    /// An excerpt with entry points for the `functions`, and what each is called there. LLVM IR gets them
    /// in the form of `style`; the others get one that runs them on [`Cells`](crate::Cells).
    pub fn with_entry_points(&self, functions: &[Named], style: Style) -> (Artifact, Vec<String>) {
        let (file, names) =
            self.write_entry_points(functions, style).expect("no function has an obstacle");
        (Artifact::new(self.artifact.format(), file), names)
    }
}
