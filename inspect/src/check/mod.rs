//! `check`, `eval` and `reduce`: the functions of a user's file, judged one by one.

mod assess;
mod checker;
mod choice;
mod contract;
mod examine;
mod file;
mod gate;
mod question;
mod reduce;
mod routes;
mod run_lines;
mod witnesses;
mod wording;

pub use checker::Checker;
pub use contract::parse_contract;
pub use gate::Gate;
pub use question::Question;
pub use reduce::{NoFinding, Reduction};
pub use routes::Checked;
