//! The tests that need a GPU, and nothing but its driver. `./x gpu-test` runs them.

use serde_json::Value;

use crate::support::{Campaign, canonball, fuzz, json_lines, string};

fn gpus(options: &[&str]) -> Vec<Value> {
    let (mut lines, _) = json_lines(canonball(&["doctor"]).args(options));
    lines.retain(|line| line["gpu"] == true);
    assert!(!lines.is_empty(), "there is no GPU");
    lines
}

/// A real driver has bugs, but an executor that drove it wrongly would get hardly anything right.
pub(crate) fn check_executor(executor: &str) {
    for route in [executor, &format!("emit | {executor}")] {
        let campaign = Campaign::run(fuzz(route, 400).env("PATH", "/usr/bin"));
        assert!(
            campaign.permitted() >= 340 && campaign.count("/verdicts/agree") >= 100,
            "{route}: {}",
            campaign.summary
        );
    }
}

#[test]
#[ignore = "needs a GPU; ./x gpu-test"]
fn every_gpu_gives_the_known_answers() {
    for gpu in gpus(&["--self-test"]) {
        assert_eq!(gpu["trusted"], true, "{gpu:#}");
    }
}

#[test]
#[ignore = "needs a GPU; ./x gpu-test"]
fn every_gpu_stays_mostly_within_its_contract() {
    for gpu in gpus(&[]) {
        check_executor(&format!("{}(device={})", string(&gpu["api"]), gpu["index"]));
    }
}
