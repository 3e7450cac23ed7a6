//! `canonball.toml`: named routes, labelled builds, the operator's own stages, and options.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Read,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use canonball_formats::Format;
use canonball_route::{Route, Tool, is_plain_name};
use serde::{Deserialize, de::DeserializeOwned};

const MAX_BYTES: u64 = 1 << 20;

type Options = BTreeMap<String, toml::Value>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    routes: BTreeMap<Name, Route>,
    /// The prefix of each.
    pub(crate) builds: BTreeMap<Name, PathBuf>,
    stages: BTreeMap<Name, CustomStage>,
    /// Options of those two commands, which the command line reads.
    pub server: Options,
    pub worker: Options,
    /// Where a server files reports, which it reads itself.
    pub trackers: Options,
    /// What relative paths start from.
    #[serde(skip)]
    pub folder: PathBuf,
}

/// In lower case, as routes have them.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Name(pub(crate) String);

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let name = text.to_ascii_lowercase();
        if !matches!(Tool::named(&name), Tool::Other(_)) {
            return Err("that is the name of a stage or executor; choose another");
        }
        let is_plain = is_plain_name(&name) && name.len() <= 32 && !name.contains('+');
        is_plain
            .then_some(Self(name))
            .ok_or("a name is up to 32 letters, digits, dots, hyphens and underscores")
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CustomStage {
    pub(crate) command: CommandLine,
    pub(crate) input: FileKind,
    pub(crate) output: FileKind,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct CommandLine {
    pub(crate) program: String,
    pub(crate) flags: Vec<String>,
}

impl CommandLine {
    pub(crate) fn file_name(&self) -> &str {
        Path::new(&self.program).file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }
}

impl TryFrom<String> for CommandLine {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let words = shlex::split(&text).ok_or("the command has an unclosed quote")?;
        let (program, flags) = words.split_first().ok_or("the command is empty")?;
        if text.contains("{input}") != text.contains("{output}") {
            return Err("a command has both {input} and {output}, or neither");
        }
        Ok(Self { program: program.clone(), flags: flags.to_vec() })
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct FileKind(pub(crate) Format);

impl TryFrom<String> for FileKind {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(match text.to_ascii_lowercase().replace(['-', '_', ' '], "").as_str() {
            "llvmir" => Format::LlvmIr,
            "spirv" => Format::Spirv,
            "ptx" => Format::Ptx,
            "glsl" => Format::Glsl,
            "cubin" => Format::Cubin,
            _ => return Err("a format is llvm-ir, spirv, ptx, glsl or cubin"),
        }))
    }
}

/// An error names the line.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let mut text = String::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text))
        .with_context(|| format!("cannot read {path:?}"))?;
    ensure!(text.len() as u64 <= MAX_BYTES, "{path:?} is larger than 1 MiB");
    toml::from_str(&text).map_err(|error| {
        let line = text[..error.span().map_or(0, |span| span.start)].split('\n').count();
        anyhow!("{}:{line}: {}", path.display(), error.message())
    })
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { folder: path::absolute(path)?.with_file_name(""), ..read_toml(path)? })
    }

    /// The route of that name, or else `text` as a route.
    pub fn route(&self, text: &str) -> Result<Route> {
        match self.routes.get(&Name(text.trim().to_ascii_lowercase())) {
            Some(route) => Ok(route.clone()),
            None => Ok(text.parse()?),
        }
    }

    pub fn routes(&self) -> impl Iterator<Item = &Route> {
        self.routes.values()
    }

    pub fn declared_tools(&self) -> impl Iterator<Item = Tool> {
        self.stages.keys().map(|name| Tool::Other(name.0.clone()))
    }

    pub(crate) fn stage(&self, tool: &Tool) -> Option<&CustomStage> {
        self.stages.get(&Name(tool.to_string()))
    }
}
