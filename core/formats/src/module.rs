//! An artifact's functions, whatever its format. Each is lifted only when it is asked for.

use std::ops::Deref;

use canonball_ir::Program;

use crate::{
    Artifact, Lifted, Named, Unreadable, calling::Style, language::Functions, lift::Wanted,
    names::is_caller, unreadable::Result,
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
    /// One program for each result: what the function returns, leaves in memory, or passes to an unknown one.
    pub fn lift_each(&self, name: &str) -> Result<Vec<Lifted>> {
        self.lift_as(name, Wanted::EachEffect)
    }

    /// That of its first result.
    pub fn lift(&self, name: &str) -> Result<Lifted> {
        Ok(self.lift_as(name, Wanted::FirstResult)?.remove(0))
    }

    /// For a function that a stage made of `source`.
    pub fn lift_like(&self, name: &str, source: &Program) -> Result<Lifted> {
        // A caller takes and gives plain values, whatever its callee does.
        let plain = (source.interface().is_some() && is_caller(name))
            .then(|| source.clone().with_interface(None));
        Ok(self.lift_as(name, Wanted::Counterpart(plain.as_ref().unwrap_or(source)))?.remove(0))
    }

    pub fn program(&self, name: &str) -> Result<Program> {
        Ok(self.lift(name)?.program)
    }

    /// Lifts what a stage made of `source`, so that the two take and give the same types.
    pub fn counterpart(&self, name: &str, source: &Program) -> Result<Program> {
        let program = self.lift_like(name, source)?.program;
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
