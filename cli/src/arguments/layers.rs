//! The options of `server` and `worker` come from `canonball.toml`, the environment and flags, and
//! each of those overrides the one before.

use anyhow::{Result, anyhow, bail, ensure};
use canonball_runner::Config;
use clap::{Arg, ArgAction, Command};
use itertools::Itertools;
use toml::Value;

/// Gives each option of `server` and `worker` its variable, and its value in the file as its default.
pub(crate) fn configured(mut command: Command, config: &Config) -> Result<Command> {
    for (name, section) in [("server", &config.server), ("worker", &config.worker)] {
        let own = command.find_subcommand_mut(name).expect("it is a command");
        let options = own.get_arguments().cloned().collect_vec();
        *own = own.clone().mut_args(|option| {
            let variable = format!("CANONBALL_{}", key_of(&option).replace('-', "_"));
            option.env(variable.to_uppercase())
        });
        for (key, value) in section {
            let wanted = key.replace('_', "-").to_lowercase();
            let Some(option) = options.iter().find(|option| key_of(option) == wanted) else {
                let keys = options.iter().map(key_of).join(", ");
                bail!("canonball.toml: [{name}] has no key {key:?}; its keys are {keys}");
            };
            let texts = texts_of(value, option, config)
                .map_err(|rule| anyhow!("canonball.toml: {key} in [{name}] {rule}"))?;
            let probe = Command::new(name).no_binary_name(true).arg(option.clone().env(None));
            let flags = texts.iter().map(|text| format!("--{wanted}={text}"));
            if let Err(error) = probe.try_get_matches_from(flags) {
                let error = error.to_string();
                let first_line = error.lines().next().unwrap_or_default();
                bail!("canonball.toml: [{name}]: {}", first_line.trim_start_matches("error: "));
            }
            *own = own.clone().mut_arg(option.get_id(), |option| option.default_values(texts));
        }
    }
    Ok(command)
}

fn key_of(option: &Arg) -> &str {
    option.get_long().unwrap_or_default()
}

/// The value as it would be written after the flag. A path starts from the file's folder.
fn texts_of(value: &Value, option: &Arg, config: &Config) -> Result<Vec<String>> {
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let is_list = matches!(option.get_action(), ArgAction::Append);
    ensure!(values.len() == 1 || is_list, "takes one value");
    let is_path =
        option.get_value_names().is_some_and(|names| names[0] == "DIR" || names[0] == "FILE");
    let text = |value: &Value| match value {
        Value::String(path) if is_path => Ok(config.folder.join(path).display().to_string()),
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        Value::Boolean(truth) => Ok(truth.to_string()),
        _ => bail!("must be a string, a number or a boolean"),
    };
    values.iter().map(text).collect()
}
