//! The figures of `docs/benchmarks.md`, as Markdown. `./x bench` runs this, and it runs the binary
//! as a user would.

mod amd;
mod burial;
mod cases;
mod causes;
mod dashboard;
mod fast_math;
mod load;
mod pinned;
mod rediscovery;
mod reduction;
mod run;
mod simulated;
mod speed;
mod unrolling;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let number = |at: usize, usual: u64| arguments.get(at).map_or(Ok(usual), |text| text.parse());
    match arguments.first().map(String::as_str) {
        None => speed::ratios()
            .and_then(|()| amd::cost())
            .and_then(|()| speed::memory(1_000_000))
            .and_then(|()| reduction::run(u64::MAX)),
        Some("speed") => speed::ratios(),
        Some("amd") => amd::cost(),
        Some("read-back") => amd::read_back(),
        Some("memory") => speed::memory(number(1, 1_000_000)?),
        Some("reduction") => reduction::run(number(1, u64::MAX)?),
        Some("rediscovery") => rediscovery::run(number(1, 120)?, number(3, 1)?..=number(2, 5)?),
        Some("feedback") => causes::against_blind(number(1, 60)?, number(2, 5)?),
        Some("default-run") => causes::against_release(number(1, 360)?, number(2, 5)?),
        Some("dashboard") => dashboard::run(),
        Some("unrolling") => unrolling::run(),
        Some("fast-math") => fast_math::run(),
        Some("load") => load::run(),
        Some("executors") => speed::executors(&arguments[1..]),
        Some(other) => bail!("{other} is no benchmark; see ./x help"),
    }
}
