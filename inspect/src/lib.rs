//! The commands that examine given programs, and do not search for them: `check`, `eval`, `reduce`, `matrix`
//! and `retest`.

mod check;
mod matrix;
mod progress;
mod reproducer;
mod trials;

pub use check::{Checked, Checker, Gate, NoFinding, Question, Reduction, parse_contract};
pub use matrix::Matrix;
pub use progress::Progress;
pub use reproducer::Reproducer;
pub use trials::{TestRun, Trials};
