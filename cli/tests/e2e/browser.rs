//! A real Chromium, through WebDriver.

use std::{path::PathBuf, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    service::Process,
    support::{Site, string, wait_for},
};

pub(crate) const ESCAPE: &str = "\u{e00c}";

/// Dropped in this order.
pub(crate) struct Browser {
    /// The driver's session.
    session: Site,
    _driver: Process,
    folder: TempDir,
}

impl Browser {
    pub(crate) fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("chromedriver");
        let mut driver = Process::start(
            command.arg("--port=0").env("HOME", folder.path()).env("TMPDIR", folder.path()),
            folder.path(),
        );
        let started = driver.says("started successfully on port");
        let site = Site::at(format!(
            "http://127.0.0.1:{}",
            started.rsplit(' ').next().unwrap().trim_end_matches('.')
        ));
        // Its sandbox needs privileges that a container lacks, and it gets nothing but loopback.
        let args = [
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1280,900",
        ];
        let wanted = json!({"goog:chromeOptions": {"args": args}, "goog:loggingPrefs": {"browser": "SEVERE"}});
        let session =
            send(&site, "/session", json!({"capabilities": {"alwaysMatch": wanted}})).unwrap();
        let session = Site::at(format!("{}/session/{}", site.0, string(&session["sessionId"])));
        let browser = Self { session, _driver: driver, folder };
        browser.instruct(
            "Browser.setDownloadBehavior",
            json!({"behavior": "allow", "downloadPath": browser.folder.path()}),
        );
        browser
    }

    /// In the DevTools protocol, for what WebDriver lacks.
    fn instruct(&self, command: &str, parameters: Value) {
        send(&self.session, "/goog/cdp/execute", json!({"cmd": command, "params": parameters}))
            .unwrap();
    }

    pub(crate) fn open(&self, url: &str) {
        send(&self.session, "/url", json!({"url": url})).unwrap();
    }

    pub(crate) fn reload(&self) {
        send(&self.session, "/refresh", json!({})).unwrap();
    }

    pub(crate) fn back(&self) {
        send(&self.session, "/back", json!({})).unwrap();
    }

    pub(crate) fn forget_cookies(&self) {
        self.instruct("Network.clearBrowserCookies", json!({}));
    }

    pub(crate) fn evaluate(&self, expression: &str) -> Value {
        send(
            &self.session,
            "/execute/sync",
            json!({"script": format!("return {expression}"), "args": []}),
        )
        .unwrap()
    }

    /// Of each element that the selector finds.
    pub(crate) fn texts(&self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.evaluate(&format!(
            "[...document.querySelectorAll({})].map(found => found.innerText.trim())",
            json!(selector)
        )))
        .unwrap()
    }

    pub(crate) fn text(&self, selector: &str) -> String {
        self.texts(selector).concat()
    }

    /// What a field holds.
    pub(crate) fn value(&self, selector: &str) -> String {
        string(&self.evaluate(&format!("document.querySelector({}).value", json!(selector)))).into()
    }

    /// Whether all of it can be seen without scrolling.
    pub(crate) fn is_in_view(&self, selector: &str) -> bool {
        let is_inside =
            "box => box.top > -1 && box.bottom < innerHeight + 1 && box.right <= innerWidth";
        let element = format!("document.querySelector({})", json!(selector));
        self.evaluate(&format!("({is_inside})({element}.getBoundingClientRect())")) == true
    }

    fn find(&self, selector: &str) -> Value {
        let found =
            send(&self.session, "/element", json!({"using": "css selector", "value": selector}));
        found.unwrap_or_else(|_| panic!("no {selector} in {:?}", self.texts("body")))
    }

    fn act(&self, selector: &str, action: &str, body: Value) {
        let found = self.find(selector);
        let element = string(found.as_object().unwrap().values().next().unwrap());
        send(&self.session, &format!("/element/{element}/{action}"), body).unwrap();
    }

    pub(crate) fn click(&self, selector: &str) {
        self.act(selector, "click", json!({}));
    }

    fn perform(&self, device: &str, actions: Vec<Value>) {
        let source = json!({"type": device, "id": device, "actions": actions});
        send(&self.session, "/actions", json!({"actions": [source]})).unwrap();
    }

    pub(crate) fn double_click(&self, selector: &str) {
        let aim = json!({"type": "pointerMove", "origin": self.find(selector), "x": 0, "y": 0});
        let click = ["pointerDown", "pointerUp"].map(|half| json!({"type": half, "button": 0}));
        self.perform("pointer", [&[aim][..], &click, &click].concat());
    }

    /// Wherever the focus is.
    pub(crate) fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|half| json!({"type": half, "value": key}));
        self.perform("key", keys.chars().flat_map(stroke).collect());
    }

    /// Clicks a form's button, and returns the message of the mistake. The page must stay, and show it.
    pub(crate) fn refused(&self, button: &str) -> String {
        self.evaluate("window.isOld = true");
        self.click(button);
        let message = wait_for("a mistake", || self.texts(".mistake").pop());
        assert!(self.evaluate("window.isOld") == true && self.is_in_view(".mistake"), "{message}");
        message
    }

    pub(crate) fn type_into(&self, selector: &str, text: &str) {
        self.act(selector, "value", json!({"text": text}));
    }

    pub(crate) fn clear(&self, selector: &str) {
        self.act(selector, "clear", json!({}));
    }

    /// Acts, and waits for the page that this leads to.
    pub(crate) fn leave(&self, act: impl FnOnce()) {
        self.evaluate("window.isOld = true");
        act();
        let has_arrived = json!({"script": "return !window.isOld && document.readyState == 'complete'", "args": []});
        wait_for("the next page", || {
            send(&self.session, "/execute/sync", has_arrived.clone())
                .ok()
                .filter(|has| *has == true)
        });
    }

    pub(crate) fn follow(&self, selector: &str) {
        self.leave(|| self.click(selector));
    }

    /// Types, presses Enter, and waits for the next page.
    pub(crate) fn enter(&self, selector: &str, text: &str) {
        self.leave(|| self.type_into(selector, &format!("{text}\u{e007}")));
    }

    pub(crate) fn downloaded(&self, name: &str) -> PathBuf {
        wait_for(name, || Some(self.folder.path().join(name)).filter(|path| path.exists()))
    }

    pub(crate) fn emulate_width(&self, width: u32) {
        let metrics =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.instruct("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// What it has refused to load or run since this was last asked.
    pub(crate) fn complaints(&self) -> Value {
        send(&self.session, "/se/log", json!({"type": "browser"})).unwrap()
    }
}

fn send(site: &Site, path: &str, body: Value) -> Result<Value, String> {
    let response = site.call("POST", path, &[], body.to_string().as_bytes());
    let mut answer: Value = serde_json::from_str(response.body()).unwrap();
    if response.status() == 200 {
        Ok(answer["value"].take())
    } else {
        Err(answer["value"]["message"].to_string())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session.call("DELETE", "", &[], &[]);
    }
}
