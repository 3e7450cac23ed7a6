//! How a script finds its tools. It never takes another version than the recorded one unless it is told to.

use canonball_findings::Invocation;
use itertools::Itertools;

use super::shell::{shell_words, versioned_name};

#[derive(Default)]
pub(super) struct Tools(Vec<Invocation>);

impl Tools {
    /// The shell's word for the tool that makes this `run`.
    pub(super) fn word_for(&mut self, run: &Invocation) -> String {
        let is_same =
            |known: &Invocation| (&known.tool, &known.version) == (&run.tool, &run.version);
        let at = self.0.iter().position(is_same).unwrap_or_else(|| {
            self.0.push(run.clone());
            self.0.len() - 1
        });
        format!("\"${}\"", self.variable(at))
    }

    fn variable(&self, at: usize) -> String {
        let tool = &self.0[at].tool;
        match self.0[..at].iter().filter(|earlier| earlier.tool == *tool).count() {
            0 => tool.variable().to_ascii_lowercase() + "_path",
            earlier => format!("{}_path{}", tool.variable().to_ascii_lowercase(), earlier + 1),
        }
    }

    /// The commands that find them.
    pub(super) fn searches(&self) -> Vec<String> {
        let search = |(at, run): (usize, &Invocation)| {
            let version = match run.llvm_release() {
                Some(major) => format!("version {major}."),
                // It tells no version, and is known by its contents.
                None if run.version.starts_with("build-") => String::new(),
                None => run.version.clone(),
            };
            // A labelled build is someone's own, and no name on the path stands for it.
            let names = [versioned_name(run), run.tool.file_name().to_owned()];
            let names = names.iter().unique().filter(|_| !run.version.contains('+'));
            let variable = run.tool.variable();
            let words =
                shell_words([&variable, &version].into_iter().chain(names).map(String::as_str));
            format!("{}=$(tool {words})", self.variable(at))
        };
        self.0.iter().enumerate().map(search).collect()
    }
}
