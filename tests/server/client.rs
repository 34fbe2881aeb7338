//! An editor for tests: talks to the built binary over stdio.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::support;

const PATIENCE: Duration = Duration::from_secs(180);

pub struct Editor {
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    /// Messages that came while we waited for another.
    unread: VecDeque<Value>,
    log: tempfile::NamedTempFile,
    last_id: i64,
    pub capabilities: Value,
}

pub fn uri(path: &Path) -> String {
    Url::from_file_path(path).unwrap().into()
}

/// The position where `needle` first starts in `text`.
pub fn position(text: &str, needle: &str) -> Value {
    let before = &text[..text.find(needle).unwrap_or_else(|| panic!("no `{needle}` in {text}"))];
    let line = before.rsplit('\n').next().unwrap();
    json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
}

pub fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({
        "start": {"line": start.0, "character": start.1},
        "end": {"line": end.0, "character": end.1},
    })
}

fn action_literals() -> Value {
    json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}})
}

impl Editor {
    /// An editor with the optional features that VS Code has.
    pub fn at(root: &Path) -> Self {
        Self::with(json!({
            "workspaceFolders": [{"uri": uri(root), "name": "root"}],
            "capabilities": {
                "window": {"workDoneProgress": true, "showMessage": {}},
                "workspace": {
                    "didChangeWatchedFiles": {"dynamicRegistration": true},
                    "codeLens": {"refreshSupport": true},
                    "inlayHint": {"refreshSupport": true},
                },
                "textDocument": {"hover": {"contentFormat": ["markdown"]}, "codeAction": action_literals()},
            },
        }))
    }

    /// An editor with none of them, but for code actions that have a kind.
    pub fn plain(root: &Path) -> Self {
        Self::with(
            json!({"rootUri": uri(root), "capabilities": {"textDocument": {"codeAction": action_literals()}}}),
        )
    }

    pub fn with(initialize: Value) -> Self {
        let mut editor = Self::uninitialized();
        editor.capabilities = editor.request("initialize", initialize)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uninitialized() -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut server = support::jglean()
            .args(["serve", "--stdio"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.reopen().unwrap())
            .spawn()
            .unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, output) = channel();
        std::thread::spawn(move || {
            while let Some(message) = read_message(&mut stdout)
                && sender.send(message).is_ok()
            {}
        });
        let (input, unread) = (server.stdin.take(), VecDeque::new());
        Self { server, input, output, unread, log, last_id: 0, capabilities: Value::Null }
    }

    pub fn send_bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn send_body(&mut self, body: impl AsRef<[u8]>) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n", body.as_ref().len()));
        self.send_bytes(body);
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn reply(&mut self, request: &Value, result: Value) {
        self.send_body(
            json!({"jsonrpc": "2.0", "id": request["id"], "result": result}).to_string(),
        );
    }

    /// Sends a request and gives its id.
    pub fn begin(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        self.send_body(request.to_string());
        id
    }

    pub fn begin_command(&mut self, name: &str, argument: Value) -> i64 {
        self.begin("workspace/executeCommand", json!({"command": name, "arguments": [argument]}))
    }

    /// The whole answer to a request, be it a result or an error.
    pub fn answer(&mut self, id: i64) -> Value {
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    pub fn result(&mut self, id: i64) -> Value {
        let answer = self.answer(id);
        answer.get("result").unwrap_or_else(|| panic!("{answer}\n{}", self.log())).clone()
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.result(id)
    }

    #[track_caller]
    pub fn command(&mut self, name: &str, argument: Value) -> Value {
        let id = self.begin_command(name, argument);
        self.result(id)
    }

    /// Runs a command that must fail, and gives the message.
    #[track_caller]
    pub fn refusal(&mut self, name: &str, argument: Value) -> String {
        let id = self.begin_command(name, argument);
        let answer = self.answer(id);
        answer["error"]["message"].as_str().unwrap_or_else(|| panic!("{answer}")).to_owned()
    }

    /// Runs the command of a code action or a lens.
    #[track_caller]
    pub fn choose(&mut self, offer: &Value) -> Value {
        let command = &offer["command"];
        self.command(command["command"].as_str().unwrap(), command["arguments"][0].clone())
    }

    /// Takes the first message that fits. Requests that need no choice are granted meanwhile.
    pub fn wait_for(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&fits) {
            return self.unread.remove(index).unwrap();
        }
        loop {
            let Ok(message) = self.output.recv_timeout(PATIENCE) else {
                panic!("the message never came; got {:#?}\n{}", self.unread, self.log());
            };
            let is_request = message.get("id").is_some() && message.get("method").is_some();
            if is_request && message["method"] != "window/showMessageRequest" {
                self.reply(&message, Value::Null);
            }
            if fits(&message) {
                return message;
            }
            self.unread.push_back(message);
        }
    }

    pub fn next_call(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)
    }

    /// The next diagnostics that are published for a file.
    pub fn diagnostics(&mut self, path: &Path) -> Vec<Value> {
        let published = self.wait_for(|message| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri(path)
        });
        published["params"]["diagnostics"].as_array().unwrap().clone()
    }

    pub fn open(&mut self, path: &Path, text: &str) {
        let language = path.extension().unwrap().to_str();
        let document =
            json!({"uri": uri(path), "languageId": language, "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Opens a file as it is on disk, and gives its text.
    pub fn open_saved(&mut self, path: &Path) -> String {
        let text = std::fs::read_to_string(path).unwrap();
        self.open(path, &text);
        text
    }

    pub fn change(&mut self, path: &Path, changes: Value) {
        let document = json!({"uri": uri(path), "version": 1});
        let params = json!({"textDocument": document, "contentChanges": changes});
        self.notify("textDocument/didChange", params);
    }

    pub fn edit(&mut self, path: &Path, start: (u32, u32), end: (u32, u32), text: &str) {
        self.change(path, json!([{"range": range(start, end), "text": text}]));
    }

    pub fn close(&mut self, path: &Path) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri(path)}}));
    }

    /// The text of a hover, or "" if there is none.
    pub fn hover(&mut self, path: &Path, position: Value) -> String {
        let params = json!({"textDocument": {"uri": uri(path)}, "position": position});
        let hover = self.request("textDocument/hover", params);
        hover["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    pub fn actions(&mut self, path: &Path, position: Value) -> Vec<Value> {
        let range = json!({"start": position, "end": position});
        let params = json!({"range": range, "context": {"diagnostics": []}});
        self.list("textDocument/codeAction", path, params)
    }

    pub fn lenses(&mut self, path: &Path) -> Vec<Value> {
        self.list("textDocument/codeLens", path, json!({}))
    }

    pub fn hints(&mut self, path: &Path) -> Vec<Value> {
        self.list("textDocument/inlayHint", path, json!({"range": range((0, 0), (9999, 0))}))
    }

    fn list(&mut self, method: &str, path: &Path, mut params: Value) -> Vec<Value> {
        params["textDocument"] = json!({"uri": uri(path)});
        self.request(method, params).as_array().cloned().unwrap_or_default()
    }

    /// Every written literal of the workspace, as `class type:value`, sorted.
    pub fn written(&mut self) -> Vec<String> {
        lines_of(&self.command("jglean.listLiterals", json!({"policy": "written"})))
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn server_pid(&self) -> u32 {
        self.server.id()
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits for the server to leave by itself.
    pub fn exit_status(&mut self) -> Option<i32> {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            if let Some(status) = self.server.try_wait().unwrap() {
                return status.code();
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("the server stayed");
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// The JSON of `listLiterals` as sorted `class type:value` lines.
pub fn lines_of(listing: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut lines = Vec::new();
    for class in listing["classes"].as_array().unwrap() {
        for literal in class["literals"].as_array().unwrap() {
            let (kind, value) = (text(&literal["type"]), text(&literal["value"]));
            lines.push(format!("{} {kind}:{value}", text(&class["name"])));
        }
    }
    lines.sort();
    lines
}

/// Strict, so that a stray byte on stdout fails the test.
fn read_message(stdout: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    stdout.read_line(&mut header).ok()?;
    let length: u64 = header.strip_prefix("Content-Length: ")?.trim_end().parse().ok()?;
    stdout.read_line(&mut header).ok()?;
    serde_json::from_reader(Read::take(stdout, length)).ok()
}
