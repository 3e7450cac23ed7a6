//! The parts of `docs/verdicts.md` that are made from the code. `./x docs` writes them anew.

use std::{cmp::Reverse, fs};

use canonball_formats::spelling;
use canonball_ir::{Dialect, Flags, MathOp, Op, ToIntOp};
use canonball_oracle::{Contract, Freedom, Freedoms};
use itertools::Itertools;

use crate::support::ROOT;

/// An operation as one language writes it.
struct Spelled {
    op: Op,
    flags: Flags,
    name: String,
}

fn float_operations() -> impl Iterator<Item = Op> {
    Op::all().filter(|op| {
        matches!(op, Op::Math(_) | Op::Sign(_) | Op::ToInt(_) | Op::FCmp(_) | Op::IsFpClass(_))
    })
}

/// With the rounding that PTX wants stated, if the operation takes one.
fn with_rounding(op: Op, flags: Flags, dialect: Dialect) -> Option<Spelled> {
    let is_conversion = matches!(op, Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi));
    let rounding = if is_conversion { Flags::RZ } else { Flags::RN };
    spelled(op, flags | rounding, dialect).or_else(|| spelled(op, flags, dialect))
}

fn spelled(op: Op, flags: Flags, dialect: Dialect) -> Option<Spelled> {
    Some(Spelled { op, flags, name: spelling(op, flags, dialect)? })
}

fn spellings(op: Op, dialect: Dialect) -> Vec<Spelled> {
    let usual = match dialect {
        Dialect::Ptx => with_rounding(op, Flags::empty(), dialect),
        _ => spelled(op, Flags::empty(), dialect),
    };
    // OpenCL has a remainder instruction and a built-in, and their rules differ.
    let has_two = (op, dialect) == (Op::Math(MathOp::FRem), Dialect::Kernel);
    usual.into_iter().chain(spelled(op, Flags::OPENCL, dialect).filter(|_| has_two)).collect()
}

fn operations() -> String {
    let cell = |all: Vec<Spelled>| all.iter().map(|one| format!("`{}`", one.name)).join(", ");
    let row = |op: Op| {
        let dialects = [Dialect::Llvm, Dialect::Kernel, Dialect::Shader, Dialect::Ptx];
        let cells = dialects.map(|dialect| cell(spellings(op, dialect))).join(" | ");
        let nvvm = cell(with_rounding(op, Flags::NVVM, Dialect::Llvm).into_iter().collect());
        let amdgcn = cell(spelled(op, Flags::AMDGCN, Dialect::Llvm).into_iter().collect());
        format!("| {} | {cells} | {nvvm} | {amdgcn} |\n", op.name())
    };
    let rows: String = float_operations().map(row).collect();
    format!(
        "| Operation | LLVM | OpenCL | Vulkan | PTX | NVVM | AMD |\n|---|---|---|---|---|---|---|\n{rows}"
    )
}

/// Each rule once, with the operations that it holds for, in order of first appearance.
fn by_rule<R: PartialEq>(pairs: impl Iterator<Item = (R, String)>) -> Vec<(R, Vec<String>)> {
    let mut groups: Vec<(R, Vec<String>)> = Vec::new();
    for (rule, name) in pairs {
        match groups.iter_mut().find(|(known, _)| *known == rule) {
            Some((_, names)) => names.push(name),
            None => groups.push((rule, vec![name])),
        }
    }
    groups
}

/// For each topic, the rule that most operations follow and then the exceptions.
fn rules(dialect: Dialect) -> String {
    let contract = Contract::of(dialect);
    let all = float_operations().flat_map(|op| spellings(op, dialect)).collect_vec();
    let name = |one: &Spelled| match all.iter().filter(|other| other.name == one.name).count() {
        1 => format!("`{}`", one.name),
        _ => format!("`{}` ({})", one.name, one.op.name()),
    };
    let mut table = "| Topic | Rule | Operations |\n|---|---|---|\n".to_owned();
    let mut add = |topic: &str, rule: &str, names: &str| {
        table.push_str(&format!("| {topic} | {rule} | {names} |\n"));
    };

    let topics = contract.describe(all[0].op, all[0].flags).map(|(topic, _)| topic);
    for (at, topic) in topics.into_iter().enumerate() {
        let rule = |one: &Spelled| contract.describe(one.op, one.flags)[at].1.clone();
        let mut groups = by_rule(all.iter().filter_map(|one| Some((rule(one)?, name(one)))));
        groups.sort_by_key(|(_, names)| Reverse(names.len()));
        add(topic, &groups[0].0, if groups.len() == 1 { "All" } else { "All, except as follows" });
        groups[1..].iter().for_each(|(rule, names)| add("", rule, &names.join(", ")));
    }

    let special_cases = all.iter().flat_map(|one| {
        let cases = contract.describe_special_cases(one.op, one.flags);
        cases.into_iter().map(|case| (case, name(one)))
    });
    for (at, (case, names)) in by_rule(special_cases).into_iter().enumerate() {
        add(if at == 0 { "Special cases" } else { "" }, case, &names.join(", "));
    }
    table
}

fn freedoms(freedoms: Freedoms) -> String {
    let row = |freedom: Freedom| {
        let cited = freedom.rule();
        let (rule, sources) = cited.rsplit_once(" (").unwrap_or((&cited, ""));
        let (first, rest) = rule.split_at(1);
        let sources = sources.trim_end_matches(')').split("; ").unique().join("; ");
        format!("| `{freedom}` | {}{rest}. | {sources} |\n", first.to_uppercase())
    };
    let rows: String = freedoms.iter().map(row).collect();
    format!("| Name | Rule | Sources |\n|---|---|---|\n{rows}")
}

/// Gives the text of the `page`, in which each table has its name in a comment.
pub(crate) fn assert_has_tables(page: &str, tables: &[(&str, String)]) -> String {
    let path = format!("{ROOT}/{page}");
    let old = fs::read_to_string(&path).unwrap();
    let new = tables.iter().fold(old.clone(), |text, (name, table)| {
        let start = format!("<!-- ./x docs writes this table: {name} -->\n");
        let (before, rest) = text.split_once(&start).unwrap();
        format!("{before}{start}{table}<!-- end -->{}", rest.split_once("<!-- end -->").unwrap().1)
    });
    if std::env::var_os("CANONBALL_WRITE_DOCS").is_some() {
        fs::write(path, &new).unwrap();
    } else {
        assert!(new == old, "{page} is out of date; run ./x docs");
    }
    new
}

#[test]
fn the_manuals_tables_are_what_the_code_says() {
    let legal = !(Freedom::DISPUTED | Freedom::UNBOUNDED);
    let tables = [
        ("operations", operations()),
        ("llvm", rules(Dialect::Llvm)),
        ("opencl", rules(Dialect::Kernel)),
        ("vulkan", rules(Dialect::Shader)),
        ("ptx", rules(Dialect::Ptx)),
        ("legal", freedoms(legal)),
        ("unjudged", freedoms(Freedom::UNBOUNDED)),
    ];
    let manual = assert_has_tables("docs/verdicts.md", &tables);
    for freedom in Freedom::DISPUTED {
        assert!(
            manual.contains(&format!("| `{freedom}` |")),
            "docs/verdicts.md does not explain {freedom}"
        );
    }
}
