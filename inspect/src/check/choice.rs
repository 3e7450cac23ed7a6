//! The routes for a file, if the user names none.

use canonball_ir::Dialect;
use canonball_route::Route;

use super::{file::File, run_lines};

pub(super) enum Routes {
    Named,
    /// None: each `@tgt` is judged against its `@src`.
    Rewrite,
    RunLines(Vec<Result<Route, String>>),
    Usual(Route),
}

impl Routes {
    pub(super) fn chosen_for(file: File) -> Self {
        let (dialect, is_source) = (file.module.dialect(), file.document.source.is_some());
        let run_lines =
            run_lines::routes(if dialect == Dialect::Llvm { file.document.text() } else { "" });
        let names: foldhash::HashSet<_> =
            file.module.functions().into_iter().map(|(name, _)| name).collect();
        let usual = match dialect {
            _ if !run_lines.is_empty() => return Self::RunLines(run_lines),
            _ if names.iter().any(|name| target_of(name, &names).is_some()) => {
                return Self::Rewrite;
            }
            Dialect::Llvm
                if is_source
                    && !file.module.triple().is_some_and(|own| own.starts_with("spir")) =>
            {
                "opt(-O2) | llc(-O2) | cpu"
            }
            Dialect::Llvm => "opt(-O2) | model",
            Dialect::Kernel | Dialect::Shader => "spirv-opt(-O) | model",
            Dialect::Ptx => "ptxas(-O3) | cuda",
        };
        Self::Usual(usual.parse().expect("it is well formed"))
    }

    /// What a user who named no route should be told.
    pub(super) fn remark(&self) -> Option<String> {
        match self {
            Self::Named | Self::Rewrite => None,
            Self::RunLines(_) => {
                Some("No --route is given, so a test's RUN lines are its routes.".into())
            }
            Self::Usual(route) => Some(format!("No --route is given, so the route is '{route}'.")),
        }
    }
}

/// As `@tgt_2` is for `@src_2`.
pub(super) fn target_of<'n>(source: &str, names: &foldhash::HashSet<&'n str>) -> Option<&'n str> {
    names.get(source.replacen("src", "tgt", 1).as_str()).copied().filter(|&target| target != source)
}
