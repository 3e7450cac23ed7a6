//! Candidates for a function that is kept as text, because it has a loop, memory or calls. Each is an edit of
//! its lines, and those that the reader does not take are dropped.

use canonball_formats::llvm::programs_of;
use canonball_ir::{Flags, FunctionText, Literal, Program};
use itertools::Itertools;

use super::Case;

/// Bounds a round, since each candidate is unrolled.
const MAX_EDITS: usize = 256;
const PLAIN_OPERANDS: [&str; 2] = ["1.0", "zeroinitializer"];
const SMALL_BOUNDS: [&str; 3] = ["2", "4", "8"];

pub(super) fn of(case: &Case, text: &FunctionText) -> Vec<Case> {
    let edits = (0..text.lines.len())
        .rev()
        .flat_map(|at| edits(text, at))
        .map(trimmed)
        .unique()
        .take(MAX_EDITS);
    let programs =
        edits.flat_map(|text| programs_of(&text, case.program.environment()).unwrap_or_default());
    programs.map(|program| Case { input: input_for(&program, case), program }).collect()
}

/// The old values of the same types, in their order.
fn input_for(program: &Program, case: &Case) -> Vec<Literal> {
    let mut rest = &case.input[..];
    let value = |ty| match rest.iter().position(|old| old.ty == ty) {
        Some(at) => rest.split_off(..=at).expect("it is there")[at].clone(),
        None => Literal::splat(ty, 1),
    };
    program.param_types().map(value).collect()
}

/// Joined, they are the line again.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_inside = |c: char| c.is_ascii_alphanumeric() || "%@._$-+".contains(c);
    line.split_inclusive(move |c| !is_inside(c)).flat_map(move |part| {
        let (word, mark) = part.split_at(part.trim_end_matches(|c| !is_inside(c)).len());
        [word, mark]
    })
}

fn replaced(line: &str, old: &str, new: &str) -> String {
    words(line).map(|word| if word == old { new } else { word }).collect()
}

fn defined(line: &str) -> Option<&str> {
    line.split_once(" = ").map(|(name, _)| name)
}

fn edits(text: &FunctionText, at: usize) -> Vec<FunctionText> {
    let line = &text.lines[at];
    let edited = |edit: &dyn Fn(&mut Vec<String>)| {
        let mut text = text.clone();
        edit(&mut text.lines);
        text
    };
    let flags = words(line)
        .filter(|word| Flags::from_word(word).is_some_and(|flag| Flags::FAST_MATH.contains(flag)));
    let mut all = flags
        .map(|flag| edited(&|lines| lines[at] = line.replacen(&format!(" {flag}"), "", 1)))
        .collect_vec();
    match defined(line) {
        Some(name) => {
            let operands = words(line).filter(|word| word.starts_with('%') && *word != name);
            all.extend(operands.chain(PLAIN_OPERANDS).map(|new| {
                edited(&|lines| {
                    lines.remove(at);
                    lines.iter_mut().for_each(|line| *line = replaced(line, name, new));
                })
            }));
        }
        None if line.starts_with("store") || line.contains("call ") => {
            all.push(edited(&|lines| drop(lines.remove(at))))
        }
        None => all.extend(joined(text, at)),
    }
    // What it loads or is supplied with can be passed to it.
    if let Some((name, source)) = line.split_once(" = ")
        && let Some((ty, _)) = (source.strip_prefix("load ").and_then(|rest| rest.split_once(", ")))
            .or_else(|| source.strip_prefix("call ")?.strip_suffix("()")?.split_once(" @"))
    {
        let mut passed = edited(&|lines| drop(lines.remove(at)));
        passed.params.push(format!("{ty} {name}"));
        all.push(passed);
    }
    if let Some((start, _)) = line.rsplit_once(", ").filter(|_| line.contains("= icmp")) {
        all.extend(
            SMALL_BOUNDS.map(|bound| edited(&|lines| lines[at] = format!("{start}, {bound}"))),
        );
    }
    all
}

/// With one block in place of two, if the line only leads to the next.
fn joined(text: &FunctionText, at: usize) -> Option<FunctionText> {
    let next = text
        .lines
        .get(at + 1)?
        .strip_suffix(':')
        .filter(|next| text.lines[at] == format!("br label %{next}"))?;
    let own = text.lines[..at].iter().rev().find_map(|line| line.strip_suffix(':'))?;
    let others = text.lines[..at].iter().chain(&text.lines[at + 2..]);
    let lines = others.map(|line| line.replace(&format!(" %{next} ]"), &format!(" %{own} ]")));
    Some(FunctionText { lines: lines.collect(), ..text.clone() })
}

/// Without the values, arguments and declarations that nothing uses.
fn trimmed(mut text: FunctionText) -> FunctionText {
    let uses = |lines: &[String], name: &str| {
        lines.iter().flat_map(|line| words(line)).filter(|word| *word == name).count()
    };
    let is_dead =
        |lines: &[String], line: &str| defined(line).is_some_and(|name| uses(lines, name) == 1);
    while let Some(dead) = text.lines.iter().position(|line| is_dead(&text.lines, line)) {
        text.lines.remove(dead);
    }
    for (list, sigil) in [(&mut text.params, '%'), (&mut text.declarations, '@')] {
        list.retain(|item| {
            words(item).any(|word| word.starts_with(sigil) && uses(&text.lines, word) > 0)
        });
    }
    text
}
