//! Two people at once. The colleague works through the API.

use serde_json::{Value, json};

use super::desk::{Desk, at_each_width, with_findings};

fn work_beside_a_colleague(desk @ Desk { browser, server }: &Desk) {
    let token = server.service.token("triager");
    let colleague = |body: Value| {
        assert_eq!(server.site.post("/api/v1/triage", &token, &body.to_string()).0, 200);
    };
    let statuses = || json!([1, 2, 3, 4].map(|id| desk.finding(id)["status"].take()));

    desk.open("/findings/1");
    colleague(json!({"findings": [1], "status": "invalid", "comment": "Undefined."}));
    browser.type_into("[name=comment]", "Real.");
    assert!(browser.refused("[value=confirmed]").contains("triager marked it invalid after you"));
    browser.reload();
    assert_eq!(browser.texts("#history button").len(), 1, "the comment is not this triager's");
    // Neither a change to another field nor the page's old value of it gets in the way.
    colleague(json!({"findings": [1], "assignee": "theirs"}));
    browser.follow("[value=confirmed]");
    let first = desk.finding(1);
    assert_eq!([&first["assignee"], &first["events"][4]["deed"]["text"]], ["theirs", "Real."]);

    desk.open("/findings?status=new");
    colleague(json!({"findings": [2], "status": "wont-fix"}));
    browser.click("[name=scope] [value=page]");
    assert!(browser.refused(".bulk > button").contains("#2: triager marked it won't fix"));
    browser.follow(".mistake button");
    assert_eq!(desk.outcome(), "2 findings: you marked each confirmed.");

    // The colleague's second decision is the same as the first, and still stands.
    colleague(json!({"findings": [3], "status": "invalid"}));
    colleague(json!({"findings": [3], "status": "confirmed"}));
    assert!(
        browser.refused(".done [name=events]").contains("#3: triager marked it confirmed since")
    );
    assert_eq!(statuses(), json!(["confirmed", "wont-fix", "confirmed", "confirmed"]));
    browser.follow(".mistake button");
    assert_eq!(desk.outcome(), "#4: you undid “marked it confirmed”.");
    assert_eq!(statuses(), json!(["confirmed", "wont-fix", "confirmed", "new"]));

    colleague(json!({"findings": [3], "duplicate_of": 4}));
    desk.open("/findings/4");
    browser.enter("[name=duplicate_of]", "1");
    assert_eq!(desk.outcome(), "2 findings: you marked each a duplicate of #1.");
    colleague(json!({"findings": [1], "muted": ".."}));
    let known = server.worker.beat(Vec::new()).known.unwrap().findings;
    assert_eq!(known.iter().filter(|finding| finding.muted.is_some()).count(), 3);
    browser.follow(".done [name=events]");
    assert_eq!(desk.finding(4)["duplicates"], json!([3]));
}

#[test]
fn nothing_overwrites_or_undoes_a_colleagues_decision_unseen() {
    at_each_width(|| with_findings(4), work_beside_a_colleague);
}
