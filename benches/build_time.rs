//! What the attribute adds to a build, beside `#[tracing::instrument]`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const RESILIENCE: &str =
    concat!("resilience.path = '", env!("CARGO_MANIFEST_DIR"), "/../resilience'");
const HEADLINE: &str = "#[resilience::resilient(retries = 5, backoff = exponential(100ms, 10s), jitter, retry_on = is_retryable)]";

/// A label, a dependency and an attribute.
const VARIANTS: [(&str, &str, &str); 3] = [
    ("none", "", ""),
    ("`#[resilient]`", RESILIENCE, HEADLINE),
    ("`#[instrument]`", "tracing = '0.1'", "#[tracing::instrument]"),
];

fn main() {
    println!("| Attribute | Crates | Clean build, s | Check 100 functions, s | Check 1,000, s |");
    println!("|---|--:|--:|--:|--:|");
    for (label, dependency, attribute) in VARIANTS {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let manifest = "[package]\nname = 'app'\nedition = '2024'\n[dependencies]";
        let tokio = "tokio = { version = '1', features = ['full'] }";
        fs::write(folder.join("Cargo.toml"), [manifest, tokio, dependency].join("\n")).unwrap();
        fs::create_dir(folder.join("src")).unwrap();
        let write =
            |functions| fs::write(folder.join("src/main.rs"), program(attribute, functions));
        write(1).unwrap();
        cargo(folder, "fetch");

        let crates = cargo(folder, "build").matches("Compiling").count();
        let clean = fastest(|| drop(cargo(folder, "clean")), || cargo(folder, "build"));
        let [few, many] =
            [100, 1000].map(|count| fastest(|| write(count).unwrap(), || cargo(folder, "check")));
        println!("| {label} | {crates} | {clean:.1} | {few:.2} | {many:.2} |");
    }
}

fn program(attribute: &str, functions: u32) -> String {
    let function = |number| {
        let signature =
            format!("pub async fn read{number}(path: &str, skip: usize) -> io::Result<usize>");
        format!("{attribute} {signature} {{ Ok(tokio::fs::read(path).await?.len() - skip) }}\n")
    };
    let start = "use std::io;
        pub fn is_retryable(error: &io::Error) -> bool { error.kind() == io::ErrorKind::TimedOut }
        #[tokio::main] async fn main() {}\n";
    start.to_owned() + &(0..functions).map(function).collect::<String>()
}

/// In seconds.
fn fastest(prepare: impl Fn(), run: impl Fn() -> String) -> f64 {
    let time = |_| {
        prepare();
        let started = Instant::now();
        assert!(run().contains("app v"), "nothing was rebuilt");
        started.elapsed()
    };
    (0..3).map(time).min().unwrap().as_secs_f64()
}

/// Returns cargo's log.
fn cargo(folder: &Path, command: &str) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.arg(command).current_dir(folder).env("CARGO_INCREMENTAL", "0");
    let output = cargo.env("CARGO_TARGET_DIR", folder.join("target")).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{log}");
    log
}
