//! `check`, `eval` and `reduce`: the functions of a user's file, judged one by one.

mod assess;
mod checker;
mod examine;
mod file;
mod question;
mod reduce;
mod wording;

pub use checker::Checker;
pub use question::{Question, parse_contract};
pub use reduce::{NoFinding, Reduction};
