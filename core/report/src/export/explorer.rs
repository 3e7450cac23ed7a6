//! A link to Compiler Explorer. The whole state is in the address, so making one sends nothing.

use base64::prelude::{BASE64_URL_SAFE, Engine};
use canonball_formats::Artifact;
use canonball_route::Binary;
use serde_json::json;

use super::{
    materials::Materials,
    portable::{for_trunk, on_any_release},
    shell::shell_words,
};

pub(super) fn link(materials: &Materials) -> Option<String> {
    let (steps, commands) = materials.blamed_steps();
    let ([command], Artifact::LlvmIr(given)) = (&commands[..], materials.given(steps.start)?)
    else {
        return None;
    };
    let source = for_trunk(given);
    let compiler = [Binary::Opt, Binary::Llc]
        .into_iter()
        .find(|tool| command.tool == *tool && !command.without_spir_conventions)?;
    let options = shell_words(
        on_any_release(&command.writing_assembly())
            .flags
            .iter()
            .map(String::as_str)
            .filter(|flag| *flag != "-S"),
    );
    let compilers = [json!({ "id": format!("{compiler}trunk"), "options": options })];
    let state = json!({ "sessions": [{ "id": 1, "language": "llvm", "source": source, "compilers": compilers }] });
    Some(format!("https://godbolt.org/clientstate/{}", BASE64_URL_SAFE.encode(state.to_string())))
}
