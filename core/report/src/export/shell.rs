//! Commands as a shell reads them.

use base64::prelude::{BASE64_STANDARD, Engine};
use canonball_findings::Invocation;
use canonball_formats::llvm::harness::SPIR_CONVENTIONS;

use super::file::ReproducerFile;

/// RADV is a driver, so a reproducer has a program that calls it.
pub(super) const RADV_BUILD: &str = "\"${CC:-cc}\" radv.c ${LDFLAGS:-} -l:libvulkan.so.1 -o radv";

/// As distributions that install several releases of LLVM name a tool, such as `opt-22`.
pub(super) fn versioned_name(run: &Invocation) -> String {
    let name = run.tool.file_name();
    run.llvm_release().map_or_else(|| name.to_owned(), |major| format!("{name}-{major}"))
}

/// The commands that make that `run`, where `tool` is a word for the program.
pub(super) fn shell_lines(run: &Invocation, tool: &str) -> Vec<String> {
    let edits = SPIR_CONVENTIONS.map(|word| format!("s/{word}//")).join("; ");
    let preparation =
        run.without_spir_conventions.then(|| format!("sed -i '{edits}' {}", run.input));
    let [environment, arguments] = [&run.environment, &run.arguments()]
        .map(|words| shell_words(words.iter().map(String::as_str)));
    let start =
        if environment.is_empty() { tool.to_owned() } else { format!("env {environment} {tool}") };
    preparation.into_iter().chain([format!("{start} {arguments}")]).collect()
}

/// The command that writes the `file`. One that is not plain text is in base 64.
pub(super) fn here_document(ReproducerFile { name, contents, .. }: &ReproducerFile) -> String {
    const END: &str = "END-OF-FILE";
    let is_plain = |text: &&str| {
        let is_odd = |c: char| c.is_control() && !"\t\n".contains(c);
        text.ends_with('\n') && !text.contains(END) && !text.contains(is_odd)
    };
    match str::from_utf8(contents).ok().filter(is_plain) {
        Some(text) => format!("cat >{name} <<'{END}'\n{text}{END}"),
        None => {
            let lines = contents.chunks(90).map(|bytes| BASE64_STANDARD.encode(bytes) + "\n");
            format!("base64 -d >{name} <<'{END}'\n{}{END}", lines.collect::<String>())
        }
    }
}

/// `words` as a shell reads them back, quoted only where they need it.
pub(super) fn shell_words<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let quote = |word: &'w str| {
        let plain = !word.is_empty()
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=+,./:@".contains(c));
        if plain { word.into() } else { shlex::try_quote(word).unwrap_or_default() }
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}
