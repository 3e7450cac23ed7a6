use std::env;

fn main() {
    // The migrations are compiled in, and sqlx's macros check each query against `.sqlx`.
    println!("cargo::rerun-if-changed=../migrations");
    println!("cargo::rerun-if-changed=../.sqlx");

    // The macros would otherwise connect to the user's DATABASE_URL. Only `./x sql` gives them a database.
    println!("cargo::rerun-if-env-changed=CANONBALL_SCHEMA_URL");
    let schema_url = env::var("CANONBALL_SCHEMA_URL").unwrap_or_default();
    println!("cargo::rustc-env=SQLX_OFFLINE={}", schema_url.is_empty());
    println!("cargo::rustc-env=DATABASE_URL={schema_url}");
}
