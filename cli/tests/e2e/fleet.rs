//! Unlike workers on one server, when nothing fails.

use std::{fs, os::unix::fs::symlink, path::Path};

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::{
    service::Service,
    support::{Site, binary, string, wait_for},
};

pub(crate) fn workers(site: &Site, count: usize) -> Vec<Value> {
    wait_for("the workers", || {
        site.json("/api/v1/workers")["workers"].as_array().filter(|all| all.len() == count).cloned()
    })
}

#[test]
fn peers_share_confirm_date_and_retest() {
    let service = Service::new();
    let (mut server, admin, token) =
        (service.server(&["--lease=4s"]), service.token("admin"), service.token("worker"));
    let site = &server.site();
    let start = |name: &str, tools: &Path| {
        service.start(service.worker(name, &site.0, &token, tools).arg("--inspection-interval=2s"))
    };
    let (old, upgradable) = (Path::new("/usr/lib/llvm-19/bin"), service.path("bin"));
    fs::create_dir(&upgradable).unwrap();
    symlink("/usr/lib/llvm-14/bin/opt", upgradable.join("opt-14")).unwrap();
    let mut all = [start("one", old), start("two", old), start("other", &upgradable)];
    workers(site, 3);

    let marker = service.path("written");
    service.campaign(
        site,
        &admin,
        &["create", &format!("opt(-info-output-file={} -time-passes) | model", marker.display())],
    );
    all[0].says("not on this worker's allow-list");
    let id = service.campaign(
        site,
        &admin,
        &["create", "opt@19(-passes=instsimplify) | model", "--focus=ldexp"],
    )["id"]
        .to_string();
    let finding = |holds: &dyn Fn(&Value) -> bool| {
        wait_for("a finding", || site.findings("q=ldexp+constants").into_iter().find(holds))
    };
    let status = |finding: &Value, version: &str| {
        let attempts = finding["history"][0]["attempts"].as_array().unwrap();
        attempts
            .iter()
            .find(|attempt| attempt["version"] == version)
            .map(|attempt| string(&attempt["status"]).to_owned())
    };
    let confirmed = finding(&|finding| {
        finding["confirmation"].is_object() && status(finding, "14.0.6").is_some()
    });
    assert_eq!(
        (string(&confirmed["confirmation"]["status"]), status(&confirmed, "14.0.6").unwrap()),
        ("failing", "not-applicable".into())
    );
    assert_eq!(
        service.sql("SELECT count(*) FROM jobs WHERE kind = 'confirm' AND worker = origin"),
        "0"
    );

    let metric = |name: &str| {
        site.get("/metrics")
            .1
            .lines()
            .find_map(|line| line.strip_prefix(name)?.trim().parse::<u64>().ok())
    };
    wait_for("counts", || {
        metric(r#"canonball_divergences_total{fate="counted"}"#).filter(|&count| count > 0)
    });
    wait_for("a shared corpus", || {
        (service.count("SELECT count(DISTINCT worker) FROM corpus") == 2).then_some(())
    });
    assert_eq!(service.campaign(site, &admin, &["pause", &id])["paused"], true);
    wait_for("the pause", || {
        workers(site, 3).iter().all(|worker| worker["campaigns"][0].is_null()).then_some(())
    });

    symlink("/usr/lib/llvm-22/bin/opt", upgradable.join("opt-22")).unwrap();
    assert_eq!(
        status(&finding(&|finding| status(finding, "22.1.8").is_some()), "22.1.8").unwrap(),
        "failing"
    );
    assert!(all.iter_mut().all(|worker| worker.end(Signal::SIGTERM).success()) && !marker.exists());
    assert!(site.json("/api/v1/statistics")["periods"][0]["programs"].as_u64() > Some(1000));
}

#[test]
fn a_device_that_gets_known_answers_wrong_is_set_aside() {
    let service = Service::new();
    let (mut server, admin) = (service.server(&[]), service.token("admin"));
    let site = &server.site();
    fs::create_dir_all(service.path("prefix/lib")).unwrap();
    symlink(
        binary().with_file_name("examples/libcuda_model.so"),
        service.path("prefix/lib/libcuda.so.1"),
    )
    .unwrap();
    service.campaign(site, &admin, &["create", "cuda"]);
    let mut worker = service.worker("sick", &site.0, &admin, "/nowhere");
    worker
        .env_remove("CUDA_VISIBLE_DEVICES")
        .env("CANONBALL_TOOLCHAINS", service.path("prefix"))
        .env("CUDA_MODEL_FAULT", "wrong");
    let mut worker = service.start(&mut worker);
    worker.says("No campaign fits");
    assert!(string(&workers(site, 1)[0]["devices"][0]["problem"]).contains(", and not "));
    wait_for("the reason", || {
        let refusals = site.json("/api/v1/campaigns")["campaigns"][0]["refusals"].take();
        refusals[0]["reason"].as_str()?.ends_with("[sm_80]@12.4 is set aside").then_some(())
    });
    assert_eq!(site.post("/api/v1/matrix/minmax", &admin, "").0, 200);
    let cell = wait_for("a table", || {
        site.json("/api/v1/matrix/minmax?column=cuda")["cells"].get(0).cloned()
    });
    assert!(string(&cell["failed_self_test"]).contains(", and not "), "{cell}");
    wait_for("the gauge", || {
        site.get("/metrics").1.contains("canonball_unhealthy_workers 1").then_some(())
    });
}
