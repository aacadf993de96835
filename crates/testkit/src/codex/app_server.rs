//! Trusting hooks the way Codex's own `/hooks` screen does.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Map, Value, json};

use super::Codex;
use crate::Sandbox;

/// Records, in the scratch `HOME`, the user's trust in the repository's hooks as they now are.
pub(super) fn trust_hooks(sandbox: &Sandbox) {
    let mut command = Codex::command(sandbox).arg("app-server").into_command();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = command.spawn().expect("Codex starts");
    let mut input = server.stdin.take().expect("standard input is piped");
    let mut lines = BufReader::new(server.stdout.take().expect("standard output is piped")).lines();
    let mut call = |method: &str, params: Value| {
        let request = json!({"id": method, "method": method, "params": params});
        writeln!(input, "{request}").expect("Codex is listening");
        let mut messages = lines.by_ref().map_while(Result::ok).flat_map(|it| it.parse::<Value>());
        let mut reply = messages.find(|message| message["id"] == method).expect("Codex replies");
        assert!(reply["error"].is_null(), "{method} failed: {reply}");
        reply["result"].take()
    };

    call("initialize", json!({"clientInfo": {"name": "shepherd-testkit", "version": "0"}}));
    let listed = call("hooks/list", json!({"cwds": [sandbox.repo()]}));
    let mut state = Map::new();
    for hook in listed["data"][0]["hooks"].as_array().into_iter().flatten() {
        let key = hook["key"].as_str().expect("a hook has a key");
        state.insert(key.to_owned(), json!({"trusted_hash": hook["currentHash"]}));
    }
    assert!(!state.is_empty(), "Codex found no hooks: {listed}");
    let edit = json!({"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"});
    call("config/batchWrite", json!({"edits": [edit]}));
    drop(input);
    server.wait().expect("Codex is our child");
}
