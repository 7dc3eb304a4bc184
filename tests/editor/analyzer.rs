//! A real rust-analyzer, with one small crate open that depends on this one.

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};
use std::io::BufReader;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fs};

/// Marks the cursor in a test's source.
const CURSOR: &str = "$0";

/// Makes `source` the open file, and sends a request about the place of its cursor.
pub fn ask(method: &str, source: &str, mut params: Value) -> Value {
    static SHARED: LazyLock<Mutex<Analyzer>> = LazyLock::new(|| Mutex::new(Analyzer::start()));
    let analyzer = &mut *SHARED.lock().unwrap_or_else(PoisonError::into_inner);

    let (before, _) = source.split_once(CURSOR).expect("the source has no cursor");
    let lines: Vec<_> = before.split('\n').collect();
    params["position"] =
        json!({ "line": lines.len() - 1, "character": lines[lines.len() - 1].len() });
    params["textDocument"] = json!({ "uri": analyzer.file });
    analyzer.set_text(&without_cursor(source));
    analyzer.request(method, params)
}

pub fn without_cursor(source: &str) -> String {
    source.replace(CURSOR, "")
}

struct Analyzer {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    file: String,
    /// Numbers both the requests and the file's versions.
    counter: i32,
}

impl Analyzer {
    fn start() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("edited");
        write_crate(&folder);
        let program = env::var("RUST_ANALYZER").unwrap_or("rust-analyzer".into());
        #[expect(
            clippy::zombie_processes,
            reason = "it exits when the tests' end closes its input"
        )]
        let mut server = (Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()))
            .spawn()
            .expect("these tests need rust-analyzer");
        let mut analyzer = Self {
            input: server.stdin.take().unwrap(),
            output: BufReader::new(server.stdout.take().unwrap()),
            file: format!("file://{}/lib.rs", folder.display()),
            counter: 0,
        };
        let params = json!({
            "rootUri": format!("file://{}", folder.display()),
            "capabilities": {
                "workspace": { "workspaceEdit": { "documentChanges": true } },
                "experimental": { "serverStatusNotification": true },
            },
            "initializationOptions": { "checkOnSave": false, "cachePriming": { "enable": false } },
        });
        analyzer.request("initialize", params);
        analyzer.notify("initialized", json!({}));
        analyzer.wait_until_loaded();
        let file = json!({ "uri": analyzer.file, "languageId": "rust", "version": 0, "text": "" });
        analyzer.notify("textDocument/didOpen", json!({ "textDocument": file }));
        analyzer
    }

    fn wait_until_loaded(&mut self) {
        loop {
            match self.receive() {
                Message::Notification(status) if status.params["quiescent"] == true => {
                    return assert_eq!(status.params["health"], "ok", "{}", status.params);
                }
                _ => {}
            }
        }
    }

    fn set_text(&mut self, text: &str) {
        self.counter += 1;
        let file = json!({ "uri": self.file, "version": self.counter });
        let params = json!({ "textDocument": file, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", params);
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        const CONTENT_MODIFIED: i32 = lsp_server::ErrorCode::ContentModified as i32;
        self.counter += 1;
        let request = Request::new(self.counter.into(), method.into(), &params);
        Message::from(request).write(&mut self.input).unwrap();
        loop {
            let Message::Response(Response { result, error, .. }) = self.receive() else {
                continue;
            };
            return match error {
                None => result.unwrap_or_default(),
                Some(error) if error.code == CONTENT_MODIFIED => self.request(method, params),
                Some(error) => panic!("{method} failed: {}", error.message),
            };
        }
    }

    fn receive(&mut self) -> Message {
        Message::read(&mut self.output).unwrap().expect("rust-analyzer has exited")
    }
}

fn write_crate(folder: &Path) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let manifest = format!(
        "[workspace]
         [package]
         name = 'edited'
         edition = '2024'
         [lib]
         path = 'lib.rs'
         [dependencies]
         async-trait = '0.1'
         resilience = {{ path = '{}/resilience', features = ['stream'] }}",
        root.display()
    );
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("lib.rs"), "").unwrap();
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
}
