//! `canonball token`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use canonball_server::{PrivatePostgres, TokenRecord, Tokens};

use crate::{
    arguments::fleet::{Token, TokenAction},
    output::json_line,
    setup,
};

pub(crate) fn run(Token { action, data }: &Token) -> Result<ExitCode> {
    let private = || {
        let folder = setup::data_folder(data.as_ref())?.join("postgres");
        ensure!(
            folder.join("postmaster.pid").exists(),
            "no `canonball up` is running in {folder:?}; start it, give its folder with --data, or set DATABASE_URL"
        );
        Ok(PrivatePostgres::database_in(folder))
    };
    let (tokens, mut out) =
        (Tokens::open(&setup::database()?.map_or_else(private, Ok)?)?, io::stdout());
    match action {
        TokenAction::Create { name, role } => writeln!(out, "{}", tokens.create(name, *role)?)?,
        TokenAction::Revoke { name } => ensure!(
            tokens.revoke(name)?,
            "there is no token called {name:?}; `canonball token list` shows the names"
        ),
        TokenAction::List { json } => {
            for record in tokens.list()? {
                let TokenRecord { name, role, created, revoked } = &record;
                let end = revoked
                    .map(|time| format!(", revoked {}", time.date_naive()))
                    .unwrap_or_default();
                let line = format!("{name:<24} {role:<8} created {}{end}", created.date_naive());
                writeln!(out, "{}", if *json { json_line("token", &record) } else { line })?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
