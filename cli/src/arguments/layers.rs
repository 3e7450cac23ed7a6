//! The options of `server` and `worker` come from `canonball.toml`, the environment and flags, and
//! each of those overrides the one before.

use anyhow::{Result, anyhow, bail};
use canonball_workers::Config;
use clap::Command;
use itertools::Itertools;

/// Gives each option of `server` and `worker` its variable, and its value in the file as its default.
pub(crate) fn configured(mut command: Command, config: &Config) -> Result<Command> {
    for (name, section) in [("server", &config.server), ("worker", &config.worker)] {
        let options = command
            .find_subcommand(name)
            .expect("it is a command")
            .get_arguments()
            .cloned()
            .collect_vec();
        let key_of = |option: &clap::Arg| option.get_long().unwrap_or_default().to_owned();
        command = command.mut_subcommand(name, |own| {
            own.mut_args(|option| {
                let variable =
                    format!("CANONBALL_{}", key_of(&option).replace('-', "_").to_uppercase());
                option.env(variable)
            })
        });
        for (key, value) in section {
            let option = options
                .iter()
                .find(|option| key_of(option) == key.replace('_', "-").to_lowercase());
            let option = option.ok_or_else(|| {
                anyhow!(
                    "canonball.toml: [{name}] has no key {key:?}; its keys are {}",
                    options.iter().map(key_of).join(", ")
                )
            })?;
            let is_path = option
                .get_value_names()
                .is_some_and(|names| names[0] == "DIR" || names[0] == "FILE");
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            if values.len() != 1 && !matches!(option.get_action(), clap::ArgAction::Append) {
                bail!("canonball.toml: {key} in [{name}] takes one value");
            }
            let text = |value: &toml::Value| match value {
                toml::Value::String(path) if is_path => {
                    Ok(config.folder.join(path).display().to_string())
                }
                toml::Value::String(text) => Ok(text.clone()),
                toml::Value::Integer(number) => Ok(number.to_string()),
                toml::Value::Float(number) => Ok(number.to_string()),
                toml::Value::Boolean(truth) => Ok(truth.to_string()),
                _ => Err(anyhow!(
                    "canonball.toml: {key} in [{name}] is text, a number or true or false"
                )),
            };
            let texts: Vec<_> = values.iter().map(text).try_collect()?;
            let probe = Command::new(name).no_binary_name(true).arg(option.clone().env(None));
            if let Err(error) = probe.try_get_matches_from(
                texts.iter().map(|text| format!("--{}={text}", key_of(option))),
            ) {
                bail!(
                    "canonball.toml: [{name}]: {}",
                    error
                        .to_string()
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim_start_matches("error: ")
                );
            }
            command = command.mut_subcommand(name, |own| {
                own.mut_arg(option.get_id(), |option| option.default_values(texts))
            });
        }
    }
    Ok(command)
}
