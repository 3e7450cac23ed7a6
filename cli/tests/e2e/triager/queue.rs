//! Working through findings.

use serde_json::json;

use super::desk::{Desk, at_each_width, with_findings};
use crate::browser::ESCAPE;

fn decide_in_a_row(desk @ Desk { browser, .. }: &Desk) {
    desk.open("/findings?status=new&limit=2");
    browser.follow(".findings a");
    assert_eq!(browser.text("#position"), "1 of 4");
    assert!(browser.is_in_view("[value=confirmed]") && browser.is_in_view("[value=wont-fix]"));
    browser.type_into("[name=comment]", "It is real.");
    browser.type_into("[name=assignee]", "folds");
    browser.follow("[value=confirmed]");
    assert_eq!((desk.path(), browser.text("#position")), (json!("/findings/2"), "1 of 3".into()));
    assert_eq!(
        desk.outcome(),
        "#1: you marked it confirmed and assigned it to folds and commented."
    );
    assert_eq!(desk.finding(1)["events"][1]["deed"]["text"], "It is real.");
    assert_eq!(browser.value("[name=comment]"), "");

    // In a field, the keys of decisions are only letters.
    browser.press("mwic");
    browser.press(ESCAPE);
    browser.leave(|| browser.press("i"));
    assert_eq!(desk.finding(2)["events"][1]["deed"]["text"], "wic");
    browser.leave(|| browser.press("z"));
    assert_eq!((desk.path(), &desk.finding(2)["status"]), (json!("/findings/3"), &json!("new")));
    browser.leave(|| browser.back());
    assert_eq!(desk.rows(), ["2", "3"], "one Back leads to the list as it is now");

    browser.follow("#finding-3 a");
    browser.leave(|| browser.press("k"));
    assert!(desk.path() == "/findings/2" && browser.texts("[rel=prev]").is_empty());
    browser.follow("[rel=next]");
    browser.leave(|| browser.press("j"));
    browser.leave(|| browser.press("u"));
    assert_eq!((desk.rows(), browser.text("#position")), (vec!["4".into()], "3 to 3 of 3".into()));
    browser.follow(".findings a");
    browser.enter("[name=duplicate_of]", "#1");
    assert_eq!(desk.rows(), ["2", "3"], "the last decision leads to the list");

    // The second click must neither post again, nor decide the finding that comes next.
    browser.follow(".findings a");
    browser.type_into("[name=comment]", "Once.");
    browser.leave(|| browser.double_click("#save"));
    assert_eq!(browser.texts("#history li > div > blockquote"), ["Once."]);
    browser.leave(|| browser.double_click("[value=confirmed]"));
    assert_eq!([&desk.finding(2)["status"], &desk.finding(3)["status"]], ["confirmed", "new"]);
}

#[test]
fn a_decision_takes_all_that_was_typed_and_leads_to_the_next_finding() {
    at_each_width(|| with_findings(4), decide_in_a_row);
}

fn mistakes_on_a_finding(desk @ Desk { browser, .. }: &Desk) {
    desk.open("/findings/1?from=chat");
    assert_eq!(browser.text("#list"), "New findings");
    browser.type_into("[name=comment]", "Keep me.");
    for (field, typed, rule) in [
        ("muted", "19-22", "written as 19..22"),
        ("upstream", "example.org/1", "http or https"),
        ("duplicate_of", "99", "no finding 99"),
    ] {
        let control = format!("[name={field}]");
        browser.type_into(&control, typed);
        assert!(browser.refused("#save").contains(rule));
        assert_eq!(browser.texts(&format!("{control}[aria-invalid] + .mistake")).len(), 1);
        assert_eq!(browser.value(&control), typed);
        browser.clear(&control);
    }
    browser.type_into("[name=assignee]", "me");
    browser.follow("[form=retest]");
    assert!(desk.outcome().contains("no present worker has the blamed tool"));
    desk.open("/findings/2");
    assert_eq!(browser.value("[name=comment]"), "");
    desk.open("/findings/1");
    assert_eq!(
        [browser.value("[name=comment]"), browser.value("[name=assignee]")],
        ["Keep me.", "me"]
    );
    browser.click(".restored button");
    browser.reload();
    assert_eq!(browser.value("[name=comment]"), "");
}

fn mistakes_in_the_list(desk @ Desk { browser, server }: &Desk) {
    server.post("triage", json!({"findings": [11, 12], "assignee": "theirs"})).unwrap();
    desk.open("/findings");
    assert!(browser.refused(".bulk > button").starts_with("Tick a finding"));
    for id in [10, 11, 12] {
        browser.click(&format!("#finding-{id} input"));
    }
    browser.evaluate("document.querySelector('#finding-9').scrollIntoView()");
    let scrolled = || browser.evaluate("scrollY").as_f64().unwrap();
    let before = scrolled();
    assert!(before > 200.0 && browser.is_in_view(".bulk"));
    desk.choose_action("assignee");
    assert!(browser.refused(".bulk > button").starts_with("Fill this in"));
    assert_eq!(desk.finding(11)["assignee"], "theirs");

    browser.type_into(".bulk [name=assignee]", "theirs");
    browser.follow(".bulk > button");
    assert_eq!(desk.outcome(), "#10: you assigned it to theirs. 2 were so already.");
    // The bar has grown and shrunk by some lines meanwhile.
    assert!((scrolled() - before).abs() < 100.0, "from {before} to {}", scrolled());
    browser.click("[name=scope] [value=page]");
    desk.choose_action("assignee=");
    browser.follow(".bulk > button");
    assert_eq!(desk.outcome(), "3 findings: you unassigned each. 17 were so already.");

    browser.type_into("[name=q]", "lowering-1");
    browser.enter("[name=regressed]", "19-22");
    assert!(browser.text("[name=regressed] + .mistake").contains("as in 19..22"));
    assert_eq!((browser.value("[name=regressed]"), desk.rows().len()), ("19-22".into(), 11));
}

#[test]
fn a_mistake_is_shown_beside_its_field_and_nothing_else_is_lost() {
    at_each_width(
        || with_findings(20),
        |desk| {
            mistakes_on_a_finding(desk);
            mistakes_in_the_list(desk);
        },
    );
}
