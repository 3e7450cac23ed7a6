//! One step of a route: `tool[@version][(flags)]`.

use std::fmt;

use canonball_ir::Dialect;
use itertools::Itertools;

use crate::{Flag, FlagKind, Tool, flag_value, is_plain_name, text::split_steps};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub tool: Tool,
    /// The start of the tool's own version, or a build's label.
    pub version: Option<String>,
    pub flags: Vec<Flag>,
}

impl Step {
    /// With no version.
    pub fn new(tool: Tool, flags: &[&str]) -> Self {
        let flags = flags.iter().map(|&text| Flag::new(&tool, text)).collect();
        Self { tool, version: None, flags }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (name, flags) = match text.split_once('(') {
            Some((name, rest)) => (name, shlex::split(rest.strip_suffix(')')?)?),
            None => (text, Vec::new()),
        };
        let (name, version) =
            name.split_once('@').map_or((name, None), |(t, v)| (t, Some(v.trim())));
        let name = name.trim().to_ascii_lowercase();
        let printable = flags.iter().all(|flag| !flag.contains(char::is_control));
        (printable && is_plain_name(&name) && version.is_none_or(is_plain_name)).then(|| {
            let tool = Tool::named(&name);
            let flags = flags.into_iter().map(|text| Flag::new(&tool, text)).collect();
            Self { tool, version: version.map(str::to_owned), flags }
        })
    }

    pub fn flags_of(&self, kind: FlagKind) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(move |flag| flag.kind() == kind).map(Flag::text)
    }

    pub fn has(&self, kind: FlagKind) -> bool {
        self.flags_of(kind).next().is_some()
    }

    /// The flags that are for the tool itself.
    pub fn arguments(&self) -> Vec<String> {
        let is_ours = |flag: &Flag| matches!(flag.kind(), FlagKind::Environment | FlagKind::Device);
        self.flags.iter().filter(|flag| !is_ours(flag)).map(|flag| flag.text().into()).collect()
    }

    /// Each is `NAME=VALUE`.
    pub fn environment(&self) -> Vec<String> {
        self.flags_of(FlagKind::Environment).map(|text| text["env:".len()..].to_owned()).collect()
    }

    pub fn device(&self) -> Option<&str> {
        self.flags_of(FlagKind::Device).last()?.strip_prefix("device=")
    }

    pub fn triple(&self) -> Option<&str> {
        flag_value(&self.flags, "mtriple")
    }

    /// What programs are generated in if it comes first, the likeliest first. Only a stage that
    /// Canonball knows has any.
    pub fn reads(&self) -> &'static [Dialect] {
        let is_reverse =
            self.tool == Tool::LlvmSpirv && self.flags_of(FlagKind::Variant).contains("-r");
        if is_reverse { &[Dialect::Kernel] } else { self.tool.reads() }
    }

    /// The known pass that it runs, if it runs no other.
    pub fn only_pass(&self) -> Option<&'static str> {
        let passes = self.tool.passes()?;
        let flag = self.flags.iter().filter(|flag| flag.chooses_passes()).exactly_one().ok()?;
        let name = flag.text().strip_prefix(passes.prefix)?;
        passes
            .known
            .iter()
            .copied()
            .find(|&known| known == name.trim_end_matches("<no-verify-fixpoint>"))
    }

    /// With that `pass` in place of its own, or with none. Its tool must have passes.
    pub fn running_only(&self, pass: Option<&str>) -> Self {
        let flag = pass.zip(self.tool.passes()).map(|(pass, all)| format!("{}{pass}", all.prefix));
        self.keeping(|flag| !flag.chooses_passes()).preceded_by(flag)
    }

    pub fn keeping(&self, is_kept: impl Fn(&Flag) -> bool) -> Self {
        Self {
            flags: self.flags.iter().filter(|flag| is_kept(flag)).cloned().collect(),
            ..self.clone()
        }
    }

    /// With these flags before its own.
    pub fn preceded_by(mut self, flags: impl IntoIterator<Item = String>) -> Self {
        self.flags.splice(..0, flags.into_iter().map(|text| Flag::new(&self.tool, text)));
        self
    }

    pub fn push_flag(&mut self, text: String) {
        self.flags.push(Flag::new(&self.tool, text));
    }

    pub fn without_version(&self) -> Self {
        Self { version: None, ..self.clone() }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.tool.name())?;
        self.version.iter().try_for_each(|version| write!(f, "@{version}"))?;
        if self.flags.is_empty() {
            return Ok(());
        }
        let flags = self.flags.iter().map(Flag::text).format_with(" ", |flag, f| {
            let stands_alone = shlex::split(flag).is_some_and(|words| words == [flag]);
            if stands_alone && split_steps(flag).is_some() {
                f(&flag)
            } else {
                f(&shlex::try_quote(flag).map_err(|_| fmt::Error)?)
            }
        });
        write!(f, "({flags})")
    }
}
