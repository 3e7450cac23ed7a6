//! A server, and a browser in which a triager is signed in to it.

use serde_json::Value;

use crate::{
    browser::Browser,
    server::{Fixture, evidence_in, renamed},
    support::ROOT,
};

pub(super) struct Desk<'a> {
    pub(super) server: &'a Fixture,
    pub(super) browser: &'a Browser,
}

/// Each width gets a server of its own.
pub(super) fn at_each_width(serve: impl Fn() -> Fixture, work: impl Fn(&Desk)) {
    let browser = Browser::start();
    for width in [390, 768, 1280] {
        println!("at {width} px");
        let server = serve();
        let desk = Desk { server: &server, browser: &browser };
        browser.emulate_width(width);
        desk.open(&format!("/sign-in?token={}", server.token));
        work(&desk);
    }
}

/// They are equally severe, so lists have them in the order of their numbers.
pub(super) fn with_findings(count: usize) -> Fixture {
    let server = Fixture::new();
    for at in 0..count {
        server.worker.report(&renamed(&format!("lowering-{at}")));
    }
    server
}

/// Adds those of `bugs/`.
pub(super) fn with_bugs(server: Fixture, names: &[&str]) -> Fixture {
    for name in names {
        server.worker.report(&evidence_in(format!("{ROOT}/bugs/{name}")));
    }
    server
}

impl Desk<'_> {
    pub(super) fn open(&self, path: &str) {
        self.browser.open(&format!("{}{path}", self.server.site.0));
    }

    pub(super) fn path(&self) -> Value {
        self.browser.evaluate("location.pathname")
    }

    pub(super) fn finding(&self, id: i64) -> Value {
        self.server.site.json(&format!("/api/v1/findings/{id}"))
    }

    /// The numbers in the list that is shown.
    pub(super) fn rows(&self) -> Vec<String> {
        self.browser.texts(".findings label")
    }

    /// What the page says that the last form did.
    pub(super) fn outcome(&self) -> String {
        assert!(self.browser.is_in_view(".done p"));
        self.browser.text(".done p")
    }

    pub(super) fn choose_action(&self, action: &str) {
        self.browser.click(&format!("[name=action] [value='{action}']"));
    }
}
