//! The harnesses that were last compiled. Most rounds of a reduction need no caller that their batch did not,
//! and so they spare a start of `llc`.

use std::{collections::VecDeque, fs, path::PathBuf};

use canonball_findings::Invocation;
use foldhash::HashSet;
use parking_lot::Mutex;

use crate::{
    command::Command,
    process::{Shell, ToolResult},
};

pub(super) const OBJECT: &str = "harness.o";
const MOST_KEPT: usize = 64;

/// The last one used is the first.
#[derive(Default)]
pub(crate) struct Harnesses(Mutex<VecDeque<Harness>>);

struct Harness {
    compiler: (PathBuf, Invocation),
    parts: HashSet<String>,
    object: Vec<u8>,
}

impl Harnesses {
    /// Leaves an [`OBJECT`] in the shell's folder, which this `llc` made of a harness with all those `parts`.
    pub(super) fn provide(
        &self,
        parts: Vec<String>,
        llc: &Command,
        shell: &Shell,
    ) -> ToolResult<()> {
        let (kept, llc) = (&mut *self.0.lock(), llc.with(llc.invocation.on("harness.ll", OBJECT)));
        let compiler = (llc.path.clone(), llc.invocation.clone());
        let serves = |known: &Harness| {
            known.compiler == compiler && parts.iter().all(|part| known.parts.contains(part))
        };
        if let Some(known) = kept.iter().position(serves).and_then(|at| kept.remove(at)) {
            shell.write(OBJECT, &known.object)?;
            kept.push_front(known);
            return Ok(Ok(()));
        }
        if let Err(failure) = llc.invoke(parts.join("\n").as_bytes(), parts.len(), shell)? {
            return Ok(Err(failure));
        }
        kept.push_front(Harness {
            compiler,
            parts: parts.into_iter().collect(),
            object: fs::read(shell.path(OBJECT))?,
        });
        kept.truncate(MOST_KEPT);
        Ok(Ok(()))
    }
}
