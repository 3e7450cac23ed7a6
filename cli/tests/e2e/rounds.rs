//! Comparison rounds, on real drivers and on devices that a test plays itself.

use std::{path::Path, process::Command};

use canonball_findings::{DeviceResults, Specimen};
use canonball_protocol::{Job, JobResult};
use serde_json::Value;

use crate::{
    cuda::Prefix,
    fleet::workers,
    server::{Actor, Fixture},
    service::Service,
    support::{announce, binary, newer_tools, string, text, wait_for},
};

/// Runs the cell's command, and returns what that printed.
fn assert_shows_itself(service: &Service, cell: &Value) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-c", string(&cell["command"])]).current_dir(&service.folder);
    let path = format!("{}:/usr/bin:/bin", binary().parent().unwrap().display());
    let output =
        shell.env("PATH", path).env("XDG_CACHE_HOME", service.path("cache")).output().unwrap();
    let printed = text(&output.stdout);
    assert!(
        printed.contains(&string(&cell["verdict"]).replace("not-", "not ")),
        "{cell}\n{printed}{}",
        text(&output.stderr)
    );
    printed
}

#[test]
fn a_round_shows_each_devices_bits_side_by_side() {
    check_round(None);
}

#[test]
#[ignore = "needs lavapipe 26; ./x test-newer"]
fn a_round_tells_two_versions_of_a_driver_apart_with_newer_tools() {
    check_round(Some(&newer_tools().join("mesa-lavapipe")));
}

fn check_round(newer_lavapipe: Option<&Path>) {
    let service = Service::new();
    let (mut server, admin) = (service.server(&[]), service.token("admin"));
    let site = &server.site();
    let worker = |name: &str, tools: &str| service.worker(name, &site.0, &admin, tools);
    let mut all = vec![
        service.start(&mut worker("processor", "/usr/bin")),
        service.start(worker("lavapipe", "/nowhere").env_remove("VK_ICD_FILENAMES")),
        service.start(worker("pocl", "/usr/bin").env_remove("OCL_ICD_VENDORS")),
    ];
    let mut expected = vec!["cpu@", "opencl on ", "vulkan on llvmpipe@22"];
    if let Some(prefix) = newer_lavapipe {
        all.push(service.start(worker("newer", "/nowhere").env("CANONBALL_TOOLCHAINS", prefix)));
        expected.push("vulkan on llvmpipe@26");
    }
    workers(site, all.len());
    let run_round = |number: usize| {
        assert_eq!(site.post("/api/v1/comparisons", &admin, "").0, 200);
        let path = format!("/api/v1/comparisons/{number}");
        wait_for("the round", || Some(site.json(&path)).filter(|round| round["ended"].is_string()))
    };
    let round = run_round(1);

    let is_on_all = |sample: &&Value| {
        let results = sample["results"].as_array().unwrap();
        expected
            .iter()
            .all(|name| results.iter().any(|result| string(&result["device"]).starts_with(name)))
            && ["agree", "legal"]
                .iter()
                .all(|&verdict| results.iter().any(|result| result["verdict"] == verdict))
    };
    let sample = round["samples"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_on_all)
        .unwrap_or_else(|| panic!("{}", site.json("/api/v1/jobs")));
    announce(&format!(
        "{} of {} results differ, such as {sample}",
        round["disagreed"], round["compared"]
    ));
    // The server draws a round's seed, and a round gives this driver only about five cells.
    let has_cell =
        || site.json("/api/v1/matrix/portability?column=vulkan@22")["cells"][0].is_object();
    if !has_cell() {
        run_round(2);
    }
    assert!(has_cell());
    assert_shows_itself(
        &service,
        &site.json("/api/v1/matrix/portability?column=vulkan@22")["cells"][0],
    );

    assert_eq!(site.post("/api/v1/matrix/minmax", &admin, "").0, 200);
    let cell = wait_for("a table", || {
        site.json("/api/v1/matrix/minmax?column=vulkan@22")["cells"].get(0).cloned()
    });
    assert!(assert_shows_itself(&service, &cell).contains(string(&cell["text"])));
}

#[test]
fn cards_that_join_are_compared_and_the_wrong_bits_that_they_share_become_findings() {
    let (service, prefix) = (Service::new(), Prefix::new());
    let mut server =
        service.start(&mut service.command(&["server", "--public", "--listen=127.0.0.1:0"]));
    let site = &server.site();
    let mut worker = service.worker("cards", &site.0, &service.token("worker"), "/nowhere");
    worker.env_remove("CUDA_VISIBLE_DEVICES").env("CANONBALL_TOOLCHAINS", prefix.0.path());
    let _worker = service.start(worker.env("CUDA_MODEL_FAULT", "infinity"));
    let results = wait_for("a finding for each card", || {
        let (_, round) =
            Some(site.get("/api/v1/comparisons/1")).filter(|(status, _)| *status == 200)?;
        let round: Value = serde_json::from_str(&round).unwrap();
        let mut all = round["samples"].as_array()?.iter().map(|sample| sample["results"].clone());
        all.find(|results| results[0]["finding"].is_i64() && results[1]["finding"].is_i64())
    });
    assert_eq!(results[0]["bits"], results[1]["bits"]);
    let finding = site.json(&format!("/api/v1/findings/{}", results[1]["finding"]));
    assert_eq!(finding["blame"], "cuda@550.54.15('device=PTX model B [sm_90]')");
}

fn next_job(worker: &Actor) -> Job {
    wait_for("a job", || worker.errands().pop())
}

#[test]
fn a_round_names_a_device_that_failed_puts_wrong_results_first_and_takes_a_late_answer() {
    let server = Fixture::new();
    let [one, two] =
        ["one", "two"].map(|name| server.worker_with(name, &[&format!("vulkan on {name}@1")]));
    let specimen = |operation: &str, input: &str| Specimen {
        program: format!(
            "define float @f0(float %x) {{\n%r = {operation} float %x, %x\nret float %r\n}}"
        ),
        inputs: vec![vec![input.into()]],
    };
    // The first may give either NaN. The second is 1.5 * 1.5, for which both devices give 2.
    let specimens = vec![specimen("fdiv", "0x00000000"), specimen("fmul", "0x3fc00000")];
    let answer = |nan: &str| {
        let reading = |bits: &str| {
            Some(DeviceResults { emitted: None, contract: None, results: vec![bits.into()] })
        };
        JobResult::Compared { readings: vec![reading(nan), reading("0x40000000")] }
    };
    one.end(&next_job(&one), JobResult::Drawn { specimens });
    for _ in 0..3 {
        two.end(&next_job(&two), JobResult::Failed { error: "the device is lost".into() });
    }
    let browser = server.browser_at("/comparisons/1");
    let shown = |selector| browser.texts(selector).join("|");
    assert!(shown("#totals").contains("nothing was tested"));
    assert!(
        shown("#unanswered .item:has(.parked)")
            .contains("vulkan on two@1 on two\nthe device is lost")
    );

    one.end(&next_job(&one), answer("0x7fc00000"));
    wait_for("the end", || server.site.json("/api/v1/comparisons/1")["ended"].as_str().map(drop));
    browser.reload();
    assert!(
        shown("#totals").starts_with("1 result is forbidden. No two devices"),
        "{}",
        shown("#totals")
    );

    browser.follow("#unanswered .retry");
    two.end(&next_job(&two), answer("0xffc00000"));
    browser.reload();
    assert_eq!(
        shown("#totals, #unanswered"),
        "2 results are forbidden. The devices differ on 1 of 2 inputs."
    );
    let first = browser.texts(".sides tbody tr:first-child td");
    assert!(first[0].contains("1.5") && first[1].contains("2.25"), "{first:?}");
    assert!(
        first[2..]
            .iter()
            .all(|cell| cell.contains("2.0") && cell.contains("Its reduction is open")),
        "{first:?}"
    );
    browser.follow(".sides a");
    assert!(shown(".bits").contains("Reference") && browser.texts(".bits .wrong").len() == 2);

    // A kind that has been in a round starts no other, and a new kind does.
    server.worker_with("twin", &["vulkan on one@1"]);
    server.worker_with("three", &["vulkan on three@1"]);
    wait_for("a second round", || (server.sql("SELECT count(*) FROM rounds") == "2").then_some(()));
    assert_eq!(server.sql("SELECT cardinality(invited) FROM rounds WHERE id = 2"), "3");
}
