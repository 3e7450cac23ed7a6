//! Users' own functions, imported to be mutated.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};
use canonball_fuzzer::MAX_MUTABLE_INSTRUCTIONS;
use canonball_ir::{Dialect, Program};
use canonball_runner::{FileError, Interrupted, Toolchains, load, users_files};
use itertools::Itertools;

const MOST_SEEDS: usize = 65_536;

#[derive(Clone, Default)]
pub struct Seeds(Vec<(Dialect, Arc<Program>)>);

impl Seeds {
    /// A compiler's tests hold much that is outside the subset or broken on purpose, so that is only counted.
    pub fn import(paths: &[PathBuf], toolchains: &Toolchains) -> Result<Self> {
        let (mut seeds, mut functions, mut unread) = (Vec::new(), 0, Vec::new());
        for path in users_files(paths)? {
            let mut import = || {
                toolchains.settings.stop.check()?;
                let document = load(&path, &Default::default(), toolchains)?;
                let module = document
                    .open()
                    .map_err(|error| FileError::unreadable(&path, &document, &error))?;
                let lifted = module
                    .functions()
                    .into_iter()
                    .inspect(|_| functions += 1)
                    .filter_map(|(name, _)| module.lift(name).ok());
                let programs = lifted
                    .map(|lifted| lifted.program.with_interface(None))
                    .filter(is_worth_mutating);
                seeds.extend(programs.map(|program| (module.dialect(), Arc::new(program))));
                anyhow::Ok(())
            };
            match import() {
                Err(error) if error.is::<Interrupted>() => return Err(error),
                result => unread.extend(result.err()),
            }
        }
        let seeds = seeds.into_iter().unique().take(MOST_SEEDS).collect_vec();
        let mistakes = unread.first().map(|first| {
            format!(" {} of the files cannot be read, such as {first:#}.", unread.len())
        });
        let counts = format!(
            "{} of {functions} functions are seeds. A seed computes with floats, has no loop or index that depends on its input, and has at most {MAX_MUTABLE_INSTRUCTIONS} instructions.{}",
            seeds.len(),
            mistakes.unwrap_or_default().replace(char::is_control, " ")
        );
        ensure!(!seeds.is_empty(), "--seed-corpus gives nothing to mutate: {counts}");
        tracing::info!("{counts}");
        Ok(Self(seeds))
    }

    pub(super) fn written_in(&self, dialect: Dialect) -> Arc<[Arc<Program>]> {
        self.0.iter().filter(|seed| seed.0 == dialect).map(|seed| seed.1.clone()).collect()
    }
}

fn is_worth_mutating(program: &Program) -> bool {
    (1..=MAX_MUTABLE_INSTRUCTIONS).contains(&program.instruction_count())
        && !program.has_limits()
        && program.formats().next().is_some()
}
