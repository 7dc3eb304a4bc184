//! Headless Chromium, driven through the `chromedriver` on `PATH`.
//!
//! The methods block, so that `Drop` can close the browser even after a failed assertion.

use crate::process::Server;
use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::{Client, ClientBuilder, Locator, key::Key};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use std::process::Command;
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

/// Only turns a hang into a failure.
const LONGEST_WAIT_MS: u32 = 120_000;
const FLAGS: [&str; 7] = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    // No name resolves, so a page that needed the network would fail here.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub struct Browser {
    client: Client,
    runtime: Runtime,
    _driver: Server,
    /// Holds the temporary files that Chromium leaves behind. Dropped after the driver.
    _files: TempDir,
}

impl Browser {
    pub fn with_width(pixels: u32) -> Self {
        let files = TempDir::new().unwrap();
        let driver = Server::start(
            Command::new("chromedriver").arg("--port=0").env("TMPDIR", files.path()),
            "successfully on port ",
        );
        let mut flags = FLAGS.to_vec();
        if is_root() {
            // Chromium refuses to run its sandbox as root.
            flags.push("--no-sandbox");
        }
        let screen = json!({ "deviceMetrics": { "width": pixels, "height": 800 } });
        let options = json!({ "args": flags, "mobileEmulation": screen });
        let capabilities =
            json!({ "goog:chromeOptions": options, "timeouts": { "script": LONGEST_WAIT_MS } });
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(serde_json::from_value(capabilities).unwrap());
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let client = runtime.block_on(builder.connect(&driver.url())).expect("Chromium starts");
        Self { client, runtime, _driver: driver, _files: files }
    }

    pub fn open(&self, url: &str) {
        self.runtime.block_on(self.client.goto(url)).unwrap();
    }

    pub fn address(&self) -> String {
        self.runtime.block_on(self.client.current_url()).unwrap().into()
    }

    pub fn back(&self) {
        self.runtime.block_on(self.client.back()).unwrap();
    }

    pub fn reload(&self) {
        self.runtime.block_on(self.client.refresh()).unwrap();
    }

    /// Runs the body of a JavaScript function in the page.
    pub fn run(&self, script: &str) -> Value {
        self.runtime.block_on(self.client.execute(script, Vec::new())).expect(script)
    }

    /// Waits until a JavaScript expression is true.
    pub fn wait_until(&self, condition: &str) {
        self.run(&format!(
            "return (async () => {{
                 while (!({condition})) await new Promise((wake) => setTimeout(wake, 20));
             }})()"
        ));
    }

    /// The visible text of each element that matches, with one space between the words.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let elements = self.runtime.block_on(self.client.find_all(Locator::Css(selector))).unwrap();
        let texts = elements.iter().map(|element| self.runtime.block_on(element.text()).unwrap());
        texts.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    }

    /// Presses Tab until the focus is on an element that matches.
    pub fn tab_to(&self, selector: &str) {
        let has_focus = format!("return document.activeElement.matches({})", json!(selector));
        let is_reached = (0..50).any(|_| {
            self.press(Key::Tab);
            self.run(&has_focus) == true
        });
        assert!(is_reached, "Tab does not reach {selector}");
    }

    pub fn press(&self, key: impl Into<char> + Copy) {
        let actions = KeyActions::new("keyboard".to_owned())
            .then(KeyAction::Down { value: key.into() })
            .then(KeyAction::Up { value: key.into() });
        self.runtime.block_on(self.client.perform_actions(actions)).unwrap();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // A panic here would hide the failure of the test.
        self.runtime.block_on(self.client.clone().close()).ok();
    }
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}
