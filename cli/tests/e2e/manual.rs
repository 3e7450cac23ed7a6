//! The parts of `docs/verdicts.md` that are made from the code. `./x docs` writes them anew.

use std::fs;

use canonball_formats::spelling;
use canonball_ir::{Dialect, Flags, MathOp, Op, ToIntOp};
use canonball_oracle::{Contract, Freedom, Freedoms};
use itertools::Itertools;

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/verdicts.md");

/// The spelling and the rules, with the first of the `ways` to flag the operation that the dialect has.
fn cell(op: Op, dialect: Dialect, ways: &[Flags]) -> Option<String> {
    let (flags, name) =
        ways.iter().find_map(|&flags| Some((flags, spelling(op, flags, dialect)?)))?;
    Some(format!("`{name}`: {}", Contract::of(dialect).describe(op, flags)))
}

fn operations() -> String {
    let has_floats = |op: &Op| {
        matches!(op, Op::Math(_) | Op::Sign(_) | Op::ToInt(_) | Op::FCmp(_) | Op::IsFpClass(_))
    };
    let row = |op: Op| {
        let (plain, is_conversion) =
            ([Flags::empty()], matches!(op, Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi)));
        let rounded = [if is_conversion { Flags::RZ } else { Flags::RN }, Flags::empty()];
        let builtin =
            cell(op, Dialect::Kernel, &[Flags::OPENCL]).filter(|_| op == Op::Math(MathOp::FRem));
        let nvvm =
            rounded.iter().find_map(|&flags| spelling(op, flags | Flags::NVVM, Dialect::Llvm));
        let cells = [
            cell(op, Dialect::Llvm, &plain).into_iter().collect_vec(),
            cell(op, Dialect::Kernel, &plain).into_iter().chain(builtin).collect(),
            cell(op, Dialect::Shader, &plain).into_iter().collect(),
            cell(op, Dialect::Ptx, &rounded)
                .into_iter()
                .chain(nvvm.map(|name| format!("`{name}`")))
                .collect(),
        ];
        format!("| {} | {} |\n", op.name(), cells.map(|parts| parts.join("<br>")).join(" | "))
    };
    let rows: String = Op::all().filter(has_floats).map(row).collect();
    format!(
        "| Operation | LLVM 22 | OpenCL | Vulkan | PTX and NVVM |\n|---|---|---|---|---|\n{rows}"
    )
}

fn freedoms(freedoms: Freedoms) -> String {
    let rows: String =
        freedoms.iter().map(|freedom| format!("| `{freedom}` | {} |\n", freedom.rule())).collect();
    format!("| Name | Rule |\n|---|---|\n{rows}")
}

#[test]
fn the_manuals_tables_are_what_the_code_says() {
    let old = fs::read_to_string(MANUAL).unwrap();
    let legal = !(Freedom::DISPUTED | Freedom::UNBOUNDED);
    let tables = [
        ("operations", operations()),
        ("legal", freedoms(legal)),
        ("unjudged", freedoms(Freedom::UNBOUNDED)),
    ];
    let new = tables.iter().fold(old.clone(), |text, (name, table)| {
        let start = format!("<!-- ./x docs writes this table: {name} -->\n");
        let (before, rest) = text.split_once(&start).unwrap();
        format!("{before}{start}{table}<!-- end -->{}", rest.split_once("<!-- end -->").unwrap().1)
    });
    if std::env::var_os("CANONBALL_WRITE_DOCS").is_some() {
        return fs::write(MANUAL, new).unwrap();
    }
    assert!(new == old, "docs/verdicts.md is out of date; run ./x docs");
    for freedom in Freedom::DISPUTED {
        assert!(
            old.contains(&format!("| `{freedom}` |")),
            "docs/verdicts.md does not explain {freedom}"
        );
    }
}
