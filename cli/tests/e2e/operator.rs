//! The screens and commands with which an operator runs a fleet.

use canonball_findings::{Answer, Cell, Table};
use canonball_oracle::Verdict;
use canonball_protocol::{JobResult, Upload};
use serde_json::json;

use crate::{
    server::{Actor, Fixture, stored_evidence},
    support::{text, wait_for},
};

#[test]
fn a_campaign_that_can_never_run_is_refused_and_one_that_waits_says_why() {
    let server = Fixture::new();
    let campaign = |arguments: &[&str]| {
        let mut command = server.service.command(&["campaign", "--server", &server.site.0]);
        let output =
            command.args(arguments).env("CANONBALL_TOKEN", &server.token).output().unwrap();
        (output.status.code().unwrap(), text(&output.stdout) + &text(&output.stderr))
    };
    for (route, cause) in [
        ("otp(-O2) | model", "otp is not a known stage"),
        ("opt(-O2) | modle", "modle is not a known executor"),
        ("spirv-opt(-O) | cpu", "cpu reads LLVM IR, but is given SPIR-V"),
    ] {
        let (status, said) = campaign(&["create", route]);
        assert!(status == 2 && said.contains(cause), "{said}");
    }
    assert_eq!(campaign(&["create", "opt@2 | model", "--focus=fabs"]).0, 0);
    let mut worker =
        server.service.worker("real", &server.site.0, &server.token, "/usr/lib/llvm-22/bin");
    let _worker = server.service.start(&mut worker);
    let listed = |part: &str| {
        wait_for(part, || Some(campaign(&["list"]).1).filter(|list| list.contains(part)))
    };
    assert!(listed("1 worker cannot run it: no opt 2 was found").starts_with("  1  waiting"));
    assert!(server.browser_at("/").texts("#idle .reason").concat().contains("no opt 2 was found"));

    assert_eq!(
        campaign(&["edit", "1", "--route=opt(-passes=instsimplify) | model", "--no-focus"]).0,
        0
    );
    assert_eq!(listed("running"), "  1  running  weight 10    opt(-passes=instsimplify) | model\n");
    assert!(campaign(&["delete", "1"]).1.contains("deleted"));
    assert_eq!((campaign(&["list"]), campaign(&["delete", "1"]).0), ((0, String::new()), 2));

    server.worker_with("private", &["otp@1"]);
    assert_eq!(campaign(&["create", "otp(-O2) | model"]).0, 0);
}

#[test]
fn a_campaigns_forms_change_only_what_they_show_and_keep_a_mistake() {
    let server = Fixture::new();
    let stored = || server.sql("SELECT route, weight, paused FROM campaigns ORDER BY id");
    let browser = server.browser_at("/campaigns");
    browser.type_into("#create [name=route]", "otp | model");
    assert!(browser.refused("#create button").contains("is not a known stage"));
    assert_eq!(browser.value("#create [name=route]:has(+ .mistake)"), "otp | model");
    browser.clear("#create [name=route]");
    browser.enter("#create [name=route]", "cpu");

    // A colleague sets the weight while the page is open.
    server.post("campaigns/1", json!({"weight": 70})).unwrap();
    browser.follow("[name=paused]");
    browser.enter("#create [name=route]", "cpu");
    assert_eq!(stored(), "cpu|70|t");

    server.post("campaigns", json!({"route": "model"})).unwrap();
    browser.click("#campaign-1 summary");
    browser.clear("#campaign-1 [name=route]");
    browser.type_into("#campaign-1 [name=route]", "model");
    assert!(browser.refused("#campaign-1 .edit button").contains("campaign has that route"));
    browser.clear("#campaign-1 [name=route]");
    browser.enter("#campaign-1 [name=route]", "vulkan");
    browser.click("[id^=campaign-]:last-child summary");
    browser.follow("[id^=campaign-]:last-child .delete");
    assert_eq!(stored(), "vulkan|70|t");
    browser.follow("nav [href='/']");
    assert_eq!(browser.texts("#idle .tag"), ["paused"]);
}

#[test]
fn a_job_goes_to_a_worker_that_has_not_failed_it_and_a_stuck_one_can_be_cancelled() {
    let (server, mut divergence) = (Fixture::new(), stored_evidence().divergence);
    divergence.route = "opt@22.1.8 | llc@22.1.8 | model".parse().unwrap();
    let tools = ["opt@22.1.8", "llc@22.1.8"];
    let broken = server.worker_with("broken", &tools);
    server.worker.upload(&divergence);
    for _ in 0..3 {
        broken.end(&broken.errands()[0], JobResult::Failed { error: "its disk is bad".into() });
    }
    let (sound, browser) = (server.worker_with("sound", &tools), server.browser_at("/jobs"));
    browser.follow(".retry");
    assert_eq!((broken.errands().len(), sound.errands().len()), (0, 1));

    divergence.route = "opt@22.1.8 | llc@19.1.7 | model".parse().unwrap();
    server.worker.upload(&divergence);
    browser.follow("nav [href='/']");
    assert_eq!(browser.texts("#stuck strong"), ["1"]);
    browser.follow("#stuck");
    assert_eq!(
        browser.texts(".missing"),
        ["No present worker can take it. The nearest lacks llc@19.1.7."]
    );
    browser.follow(".cancel");
    assert_eq!(
        server.sql("SELECT state, remark FROM jobs WHERE id = 2"),
        "dismissed|cancelled by test"
    );
}

#[test]
fn a_killed_worker_shows_until_one_of_its_name_starts() {
    let server = Fixture::new();
    let _twins = ["opt@19", "opt@22"].map(|tool| server.worker_with("host", &[tool]));
    server.sql("UPDATE workers SET started = now() - interval '1 hour'");
    server.sql("UPDATE workers SET seen = now() - interval '2 minutes', expires = now() - interval '1 minute' WHERE 'opt@19' = ANY(abilities)");
    let browser = server.browser_at("/");
    assert!(browser.texts("#unhealthy .item").concat().starts_with("host\nSilent since"));
    server.worker_with("host", &["opt@19"]);
    browser.reload();
    assert!(browser.texts("#unhealthy").is_empty());
}

#[test]
fn each_kind_of_worker_measures_a_table_itself_or_says_that_it_could_not() {
    let server = Fixture::new();
    server.sql("DELETE FROM workers");
    assert_eq!(server.post("matrix/sign", json!({})).unwrap_err().0, 409);
    let older = server.worker_with("older", &["opt@19"]);
    let newer = server.worker_with("newer", &["opt@19", "opt@22"]);
    let mut bare = server.service.worker("bare", &server.site.0, &server.token, "/nowhere");
    let mut bare = server.service.start(&mut bare);
    bare.says("No campaign fits");

    let browser = server.browser_at("/matrix/sign");
    browser.follow(".search .primary");
    assert_eq!([newer.errands().len(), older.errands().len()], [1, 1]);
    wait_for("the remark", || {
        browser.reload();
        browser
            .texts("#measurement .item:has(.dismissed)")
            .concat()
            .contains("bare\nthis worker has the tools")
            .then_some(())
    });
}

#[test]
fn a_table_keeps_its_names_in_view_finds_wrong_cells_and_opens_just_the_one() {
    let server = Fixture::new();
    let cell = |row: usize, column: usize| Cell {
        table: Table::Sign,
        row: format!("row {row:02}"),
        // The name of each column is part of the next one's.
        column: format!("{}cpu", "opt | ".repeat(column)),
        verdict: Answer::Judged(if (row, column) == (40, 3) {
            Verdict::Miscompile
        } else {
            Verdict::Agree
        }),
        text: format!("cell {row} {column}"),
        command: String::new(),
        program: None,
        failed_self_test: (column == 1).then(|| "1 + 1 gives 3".into()),
    };
    for row in 0..50 {
        let (cells, upload) = (
            (0..12).map(|column| cell(row, column)).collect(),
            Actor::upload_of(&stored_evidence().divergence),
        );
        server.worker.client.send(&Upload { cells, divergences: Vec::new(), ..upload }).unwrap();
    }
    let browser = server.browser_at("/matrix/sign");
    assert_eq!(browser.texts("thead th:has(.bad)"), ["opt | cpu\nfailed its self-test"]);
    let are_in_view = "(() => {
        const box = document.querySelector('.pinned'), edges = one => box.querySelector(one).getBoundingClientRect();
        box.scrollTo(9999, 9999);
        const frame = box.getBoundingClientRect();
        return [box.scrollTop > 0, box.scrollLeft > 0, edges('thead th:last-child').top >= frame.top, edges('tbody tr:last-child th').left >= frame.left];
    })()";
    assert_eq!(browser.evaluate(are_in_view), json!([true, true, true, true]));

    browser.follow("#wrong");
    assert_eq!(browser.texts(".heat a"), ["miscompile"]);
    browser.follow(".heat a");
    assert_eq!(browser.texts(".lead"), ["cell 40 3"]);
}
