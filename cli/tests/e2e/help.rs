//! `--help`, the commands that the manual shows, and shell completions.

use std::{fs, process::Command};

use itertools::Itertools;

use crate::support::{ROOT, canonball, text};

/// Each command that `--help` lists, as it is typed, with its own help.
pub(crate) fn of_every_command() -> Vec<(String, String)> {
    let (mut all, mut unread) = (Vec::new(), vec!["canonball".to_owned()]);
    while let Some(command) = unread.pop() {
        let words = command.split(' ').skip(1).chain(["--help"]).collect_vec();
        let help = text(&canonball(&words).output().unwrap().stdout);
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next());
        unread.extend(names.filter(|name| *name != "help").map(|name| format!("{command} {name}")));
        all.push((command, help));
    }
    all
}

/// The arguments of each line of shell that runs `canonball`.
fn invocations(script: &str) -> impl Iterator<Item = Vec<String>> {
    script.lines().filter_map(|line| {
        let words = shlex::split(line.trim().trim_start_matches("$ "))?.into_iter();
        let mut words = words.skip_while(|word| word.contains('='));
        words.next().filter(|program| program == "canonball")?;
        Some(words.take_while(|word| !["|", ">", "&"].contains(&word.as_str())).collect())
    })
}

/// Arguments are checked in their order, so help at the end comes only if all before it are right.
fn assert_is_accepted(arguments: &[String]) {
    let output = canonball(&[]).args(arguments).arg("--help").output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", text(&output.stderr));
}

#[test]
fn every_command_has_an_example_of_itself() {
    let commands = of_every_command();
    assert!(commands.iter().any(|(command, _)| command == "canonball token create"));
    for (command, help) in commands {
        let examples =
            invocations(help.split_once("\nExample").unwrap_or_default().1).collect_vec();
        let is_own = |example: &Vec<String>| {
            format!("canonball {}", example.join(" ")).starts_with(&command)
        };
        assert!(examples.iter().any(is_own), "`{command} --help` has no example");
        examples.iter().for_each(|example| assert_is_accepted(example));
    }
}

#[test]
fn the_manual_shows_only_commands_and_flags_that_exist() {
    let files = ["", "/docs", "/bugs"]
        .iter()
        .flat_map(|folder| fs::read_dir(format!("{ROOT}{folder}")).unwrap());
    let pages = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension() == Some("md".as_ref()));
    let manual = pages.map(|page| fs::read_to_string(page).unwrap()).join("\n");
    let shown = manual.split("```").skip(1).step_by(2).flat_map(invocations).collect_vec();
    assert!(shown.len() > 20);
    shown.iter().for_each(|arguments| assert_is_accepted(arguments));
}

#[test]
fn bash_completes_commands_and_flags_but_not_hidden_ones() {
    let completions = |words: &[&str]| {
        let script = r#"source <("$0" completions bash); COMP_WORDS=(canonball "$@"); COMP_CWORD=$#
            _canonball canonball "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
        let output = Command::new("bash")
            .args(["-c", script])
            .arg(crate::support::binary())
            .args(words)
            .output();
        text(&output.unwrap().stdout).trim().to_owned()
    };
    assert_eq!(completions(&["re"]), "reduce retest");
    assert_eq!(completions(&["ex"]), "export");
    assert_eq!(completions(&["fuzz", "--b"]), "--baseline");
    assert_eq!(completions(&["token", "cr"]), "create");
}
