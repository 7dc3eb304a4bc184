//! Runs the simulator's program, as a user does.

use crate::process::Server;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;
use tempfile::TempDir;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Cargo tells a test where its package's binaries are, but not its examples, so this asks.
static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    // From the root, so that it has the features of `cargo test`, and the dependencies are already built.
    cargo.current_dir(REPOSITORY);
    cargo.args(["build", "--example", "storm", "--message-format", "json-render-diagnostics"]);
    let messages = stdout_of(cargo.output().unwrap());
    let executable = messages.lines().find_map(|line| {
        Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.to_owned())
    });
    executable.expect("Cargo names the executable")
});

pub fn serve() -> Server {
    Server::start(Command::new(&*PROGRAM).args(["serve", "--port", "0"]), "http://127.0.0.1:")
}

fn run(flags: &str) -> Output {
    Command::new(&*PROGRAM).args(flags.split_whitespace()).output().unwrap()
}

/// The named rows of the table that `flags` print, with one space between the cells.
pub fn rows(flags: &str, names: [&str; 2]) -> [String; 2] {
    let text = stdout_of(run(flags));
    names.map(|name| {
        let row = text.lines().find(|line| line.split("  ").next() == Some(name));
        row.expect(name).split_whitespace().collect::<Vec<_>>().join(" ")
    })
}

/// Panics unless `code` compiles as a library whose only dependency is `resilience`.
pub fn check_as_new_crate(code: &str) {
    let folder = TempDir::new().unwrap();
    let repository = Path::new(REPOSITORY);
    let cargo = |arguments: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside"));
        stdout_of(cargo.args(arguments).current_dir(&folder).output().unwrap())
    };
    cargo(&["init", "--lib", "--name", "pasted", "--vcs", "none"]);
    fs::copy(repository.join("Cargo.lock"), folder.path().join("Cargo.lock")).unwrap();
    cargo(&["add", "--path", repository.join("resilience").to_str().unwrap()]);
    fs::write(folder.path().join("src/lib.rs"), code).unwrap();
    cargo(&["check"]);
}

fn stdout_of(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
