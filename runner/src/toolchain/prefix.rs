//! Where builds are installed, and what their versions are called.

use std::path::PathBuf;

use itertools::Itertools;

/// A folder with `bin`, `lib` and the like in it.
pub(super) struct Prefix {
    pub(super) path: PathBuf,
    pub(super) label: Option<String>,
}

impl Prefix {
    /// A labelled build need not be installed, and may be a bare folder of tools, or one tool.
    pub(super) fn programs(&self) -> PathBuf {
        let bin = self.path.join("bin");
        if self.label.is_none() || bin.is_dir() { bin } else { self.path.clone() }
    }

    pub(super) fn labelled(prefix: Option<&Self>, version: &str) -> String {
        [version].into_iter().chain(prefix.and_then(|prefix| prefix.label.as_deref())).join("+")
    }
}

/// The first word that looks like one, without a `v` or glslang's `11:` before it.
pub(super) fn version_in(banner: &str) -> Option<&str> {
    let words = banner
        .split(|c: char| c.is_whitespace() || c == ':')
        .map(|word| word.trim_start_matches(['v', 'V']));
    let mut versions =
        words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'));
    let version =
        versions.next()?.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').next()?;
    Some(&version[..version.len().min(24)])
}

#[cfg(test)]
mod tests {
    use super::version_in;

    #[test]
    fn a_version_is_found_however_its_owner_writes_it() {
        for (banner, version) in [
            ("Debian LLVM version 22.1.8\n  Optimized build.", "22.1.8"),
            ("SPIRV-Tools v2023.1 unknown hash", "2023.1"),
            ("Glslang Version: 11:12.0.0", "12.0.0"),
            ("Copyright (c) 2005-2026\nCuda compilation tools, release 13.2, V13.2.51", "13.2"),
            ("Mesa 22.3.6 (LLVM 15.0.6)", "22.3.6"),
            ("3.1+debian", "3.1"),
        ] {
            assert_eq!(version_in(banner), Some(version));
        }
    }
}
