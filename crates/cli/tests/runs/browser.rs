//! Headless Chromium, driven over its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use shepherd_testkit::{Sandbox, cannot_run, which};

/// It resolves no name and asks for no update. Its own sandbox cannot start as root.
const FLAGS: [&str; 7] = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
];

/// A browser with one tab.
pub(crate) struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    tab: Option<Value>,
    /// The events that the tab has sent.
    events: Vec<Value>,
}

impl Browser {
    pub(crate) fn open(sandbox: &Sandbox, page: &Path) -> Option<Self> {
        let names = ["chromium", "chromium-browser", "google-chrome"];
        let Some(program) = names.into_iter().find_map(which) else {
            cannot_run("there is no browser; install Chromium");
            return None;
        };
        let command = sandbox.sh(r#"exec "$0" "$@" 3<&0 4>&1 < /dev/null > ../browser.log 2>&1"#);
        let profile = format!("--user-data-dir={}", sandbox.home().join("browser").display());
        let mut command = command.arg(program).args(FLAGS).arg(profile).into_command();
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, tab: None, events: Vec::new() };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        browser.tab = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        browser.call("Network.enable", json!({}));
        // The page must be safe by its escaping alone.
        browser.call("Page.setBypassCSP", json!({"enabled": true}));
        browser.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        browser.eval(
            "new Promise(done => document.readyState == 'complete' ? done() : onload = () => \
             done())",
        );
        Some(browser)
    }

    pub(crate) fn resize(&mut self, width: u32) {
        let size = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    #[track_caller]
    pub(crate) fn eval(&mut self, script: &str) -> Value {
        let request = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// The text that a reader sees in each element that `selector` matches.
    #[track_caller]
    pub(crate) fn texts(&mut self, selector: &str) -> Vec<String> {
        let script =
            format!("[...document.querySelectorAll('{selector}')].map(it => it.innerText)");
        serde_json::from_value(self.eval(&script)).unwrap()
    }

    /// How many things the tab has tried to load, the page included.
    pub(crate) fn requests(&self) -> usize {
        self.events.iter().filter(|it| it["method"] == "Network.requestWillBeSent").count()
    }

    #[track_caller]
    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": params});
        if let Some(tab) = &self.tab {
            request["sessionId"] = tab.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "the browser has ended");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }
}

impl Drop for Browser {
    /// Waiting closes the pipe, on which the browser exits.
    fn drop(&mut self) {
        self.process.wait().ok();
    }
}
