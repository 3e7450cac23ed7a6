//! Finds and loads users' files.

use std::{
    fmt, fs,
    io::Read,
    path::{self, Path, PathBuf},
    sync::LazyLock,
};

use anyhow::Result;
use canonball_formats::{
    Artifact, Document, Format, MAX_FILE_BYTES, Position, Unreadable, without_source_language,
};
use canonball_route::Binary;
use itertools::Itertools;
use regex::Regex;
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use crate::{
    Toolchains,
    command::Command,
    front_end::{FrontEnd, FrontEndOptions},
    process::Shell,
};

const EXTENSIONS: [&str; 9] = ["ll", "bc", "spv", "spvasm", "ptx", "c", "cl", "comp", "wgsl"];

/// Those that need a front end.
const SOURCES: &[&str] = EXTENSIONS.split_at(5).1;

/// What is wrong with a file as a whole.
#[derive(Debug, Serialize, thiserror::Error)]
pub struct FileError {
    pub file: String,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub message: String,
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.iter().chain(&self.column).try_for_each(|number| write!(f, ":{number}"))?;
        write!(f, ": {}", self.message)
    }
}

impl FileError {
    pub fn new(path: &Path, message: impl ToString) -> Self {
        Self {
            file: path.display().to_string(),
            line: None,
            column: None,
            message: message.to_string(),
        }
    }

    pub fn unreadable(path: &Path, document: &Document, unreadable: &Unreadable) -> Self {
        let (line, column) = unreadable
            .at
            .and_then(|at| document.position(at))
            .map(|Position { line, column }| (line, column))
            .unzip();
        Self { line, column, ..Self::new(path, unreadable) }
    }

    /// From a tool's message, which has the place in it if the tool knows one.
    pub fn from_tool(path: &Path, tool: &str, message: &str) -> Self {
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^.*?: ?(\d+): ?(\d+): (?:error: )?(.*)").expect("a valid pattern")
        });
        match PLACE.captures(message).map(|found| found.extract().1) {
            Some([line, column, text]) => Self {
                line: line.parse().ok(),
                column: column.parse().ok(),
                ..Self::new(path, format!("{tool}: {text}"))
            },
            None => Self::new(
                path,
                format!("{tool}: {}", message.rsplit("error: ").next().unwrap_or(message)),
            ),
        }
    }
}

fn extension(path: &Path) -> Option<&'static str> {
    let own = path.extension()?;
    EXTENSIONS.into_iter().find(|known| own.eq_ignore_ascii_case(known))
}

/// Each path that is no folder, and in each folder every file of a known kind, by name. Where a folder has IR,
/// its source files are taken to be what that was made of, or helpers of its tests.
pub fn users_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let all: Vec<_> = WalkDir::new(path)
            .sort_by_file_name()
            .into_iter()
            .map_ok(DirEntry::into_path)
            .try_collect()?;
        let known = all.into_iter().filter(|file| extension(file).is_some() && file.is_file());
        let (sources, compiled): (Vec<_>, Vec<_>) =
            known.partition(|file| extension(file).is_some_and(|own| SOURCES.contains(&own)));
        let before = files.len();
        if !compiled.is_empty() && !sources.is_empty() {
            tracing::warn!(
                "{path:?} has IR, so its {} source files are left out. Name them to have them checked.",
                sources.len()
            );
        }
        files.extend(if compiled.is_empty() { sources } else { compiled });
        anyhow::ensure!(
            files.len() > before,
            "{} has no .{} file",
            path.display(),
            EXTENSIONS.join(" or .")
        );
    }
    Ok(files)
}

pub fn load(path: &Path, front_end: &FrontEndOptions, toolchains: &Toolchains) -> Result<Document> {
    let error = |message: String| FileError::new(path, message);
    let file = fs::File::open(path).map_err(|cause| error(format!("cannot open it ({cause})")))?;
    let kind = extension(path)
        .ok_or_else(|| error(format!("its name must end in .{}", EXTENSIONS.join(" or ."))))?;
    let too_large =
        || error(format!("a file is at most {} MiB, as text too", MAX_FILE_BYTES >> 20));
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(too_large().into());
    }
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| error(format!("cannot read it ({cause})")))?;

    let convert = |binary: Binary, flags: Vec<String>, bytes: Vec<u8>, output: Format| {
        let tool =
            front_end.build_of(&binary, toolchains).map_err(|cause| error(cause.to_string()))?;
        // A kilobyte takes a tool no longer than a program does.
        let (command, size) = (
            Command::new(
                &tool,
                flags,
                format!("given.{kind}"),
                format!("converted.{}", output.extension()),
            ),
            bytes.len() >> 10,
        );
        anyhow::Ok(
            command.run(&bytes, size, &Shell::new(&toolchains.settings)?)?.map_err(|failure| {
                FileError::from_tool(path, &binary.to_string(), &failure.message)
            })?,
        )
    };
    let text =
        |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned();
    let mut source = None;
    let (format, bytes, assembly) = match kind {
        _ if let Some(FrontEnd { binary, flags, output }) =
            FrontEnd::of(kind, &path::absolute(path)?.with_file_name(""), &front_end.flags) =>
        {
            let text = text(&bytes);
            source = Some(text.lines().map(str::to_owned).collect());
            let compiled = convert(binary, flags, text.into(), output)?;
            (
                output,
                if kind == "wgsl" { without_source_language(compiled) } else { compiled },
                None,
            )
        }
        "bc" => {
            (Format::LlvmIr, convert(Binary::LlvmDis, Vec::new(), bytes, Format::LlvmIr)?, None)
        }
        "spvasm" => {
            let text = text(&bytes);
            let flags = vec![
                "--preserve-numeric-ids".into(),
                "--target-env".into(),
                format!("spv{}", version_of(&text)),
            ];
            (
                Format::Spirv,
                convert(Binary::SpirvAs, flags, text.clone().into(), Format::Spirv)?,
                Some(text),
            )
        }
        "spv" => (Format::Spirv, bytes, None),
        "ptx" => (Format::Ptx, bytes, None),
        _ => (Format::LlvmIr, bytes, None),
    };
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large().into());
    }
    let mut document = Document::new(Artifact::new(format, bytes), assembly);
    document.source = source;
    Ok(document)
}

/// As `spirv-dis` notes it, or else the newest that both Vulkan 1.2 and OpenCL's runtimes take.
fn version_of(assembly: &str) -> &str {
    let noted = assembly.lines().take(8).find_map(|line| line.strip_prefix("; Version: "));
    noted.map(str::trim).filter(|version| version.parse::<f32>().is_ok()).unwrap_or("1.4")
}
