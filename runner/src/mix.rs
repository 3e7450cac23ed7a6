//! The `mix` flag, for which each batch of a campaign draws passes or target features of its own.
//! Outside a campaign it stands for the tool's usual optimizations.

use std::env::consts::ARCH;

use canonball_formats::llvm::guest::Processor;
use canonball_route::{Executor, FlagKind, Route, Step, Tool};
use fastrand::Rng;

/// What a tool's flags are drawn from.
struct Menu {
    /// The usual one first.
    levels: &'static [&'static str],
    /// The flag that takes the items as a list. Without one, each is a flag.
    list: Option<&'static str>,
    items: Vec<&'static str>,
    /// Passes replace a level, where features add to it.
    are_passes: bool,
}

impl Menu {
    fn of(step: &Step, route: &Route) -> Option<Self> {
        step.flags_of(FlagKind::Mix).next()?;
        let passes = || Vec::from(step.tool.passes().map_or(&[][..], |passes| passes.known));
        Some(match step.tool {
            Tool::Opt => Self {
                levels: &["-O2", "-O1", "-O3"],
                list: Some("-passes="),
                // In a list of passes it lacks MemorySSA, and aborts on every loop. The levels run it.
                items: passes().into_iter().filter(|&pass| pass != "licm").collect(),
                are_passes: true,
            },
            Tool::SpirvOpt => {
                Self { levels: &["-O", "-Os"], list: None, items: passes(), are_passes: true }
            }
            Tool::Llc => Self {
                levels: &["-O2", "-O0", "-O3"],
                list: Some("-mattr="),
                items: features(step, route),
                are_passes: false,
            },
            _ => return None,
        })
    }

    fn draw(&self, random: &mut Rng) -> Vec<String> {
        let count = random.usize(0..=4);
        let mut items = random.choose_multiple(self.items.iter().copied(), count);
        random.shuffle(&mut items);
        let level = random.choice(self.levels).filter(|_| items.is_empty() || !self.are_passes);
        let flags = match self.list {
            Some(list) if !items.is_empty() => vec![format!("{list}{}", items.join(","))],
            _ => items.into_iter().map(|item| format!("--{item}")).collect(),
        };
        level.map(|&level| level.to_owned()).into_iter().chain(flags).collect()
    }
}

/// Those that change how floats are compiled, and that this machine or its emulator can run.
fn features(step: &Step, route: &Route) -> Vec<&'static str> {
    let processor =
        Processor::of(step.triple().unwrap_or(ARCH)).filter(|_| route.executor() == Executor::Cpu);
    match processor {
        #[cfg(target_arch = "x86_64")]
        Some(Processor::X86_64) => {
            macro_rules! present {
                ($($name:tt)*) => { [$(is_x86_feature_detected!($name).then_some(concat!("+", $name))),*] };
            }
            present!("sse4.1" "avx" "avx2" "fma" "f16c" "avx512f" "avx512vl" "avx512dq" "avx512fp16").into_iter().flatten().collect()
        }
        Some(Processor::AArch64) if ARCH != "aarch64" => vec!["+fullfp16", "+sve"],
        Some(Processor::Arm) => vec!["+vfp4", "+fp-armv8", "+fullfp16"],
        Some(Processor::RiscV64) => vec!["+v"],
        _ => Vec::new(),
    }
}

fn replaced(step: &Step, flags: Vec<String>) -> Step {
    step.keeping(|flag| flag.kind() != FlagKind::Mix).preceded_by(flags)
}

pub(crate) fn usual(step: &Step, route: &Route) -> Step {
    Menu::of(step, route)
        .map_or_else(|| step.clone(), |menu| replaced(step, vec![menu.levels[0].to_owned()]))
}

pub(crate) fn is_on(route: &Route) -> bool {
    route.stages.iter().any(|step| Menu::of(step, route).is_some())
}

/// `None` for a route without `mix`.
pub fn draw(route: &Route, random: &mut Rng) -> Option<Route> {
    let draw = |step| {
        Menu::of(step, route).map_or_else(|| step.clone(), |menu| replaced(step, menu.draw(random)))
    };
    Some(route.with_stages(route.stages.iter().map(draw).collect())).filter(|drawn| drawn != route)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn draws_vary_and_any_worker_may_run_them() {
        let parse = |text: &str| text.parse::<Route>().unwrap();
        let (route, random) =
            (parse("opt@22(mix) | llc(mix -mtriple=aarch64) | cpu"), &mut Rng::with_seed(1));
        let draws = (0..100).map(|_| draw(&route, random).unwrap()).unique().collect_vec();
        let is_harmless = |step: &Step| step.flags.iter().all(|flag| flag.is_harmless(&step.tool));
        assert!(draws.len() > 80 && draws.iter().flat_map(Route::steps).all(is_harmless));
        assert!(
            draws.iter().all(|drawn| !is_on(drawn) && drawn.stages[1].triple() == Some("aarch64"))
        );
        assert_eq!(draw(&parse("opt(-O2) | model"), random), None);
    }
}
