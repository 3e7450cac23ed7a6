//! The figures of `docs/benchmarks.md`, as Markdown. `./x bench` runs this, and it runs the binary
//! as a user would.

mod amd;
mod burial;
mod cases;
mod dashboard;
mod fast_math;
mod load;
mod rediscovery;
mod reduction;
mod run;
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
            .and_then(|()| speed::memory())
            .and_then(|()| reduction::run(u64::MAX)),
        Some("speed") => speed::ratios(),
        Some("amd") => amd::cost(),
        Some("read-back") => amd::read_back(),
        Some("memory") => speed::memory(),
        Some("reduction") => reduction::run(number(1, u64::MAX)?),
        Some("rediscovery") => rediscovery::times(number(1, 120)?),
        Some("feedback") => rediscovery::against_blind(number(1, 40)?, number(2, 5)?),
        Some("dashboard") => dashboard::run(),
        Some("unrolling") => unrolling::run(),
        Some("fast-math") => fast_math::run(),
        Some("load") => load::run(),
        Some("executors") => speed::executors(&arguments[1..]),
        Some(other) => bail!("{other} is no benchmark; see ./x help"),
    }
}
