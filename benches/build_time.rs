//! What the attribute adds to a build, beside `#[tracing::instrument]`.

use std::fs;
use std::process::Command;
use std::time::Instant;
use tempfile::TempDir;

const RESILIENCE: &str =
    concat!("resilience.path = '", env!("CARGO_MANIFEST_DIR"), "/../resilience'");
const HEADLINE: &str = "#[resilience::resilient(retries = 5, backoff = exponential(100ms, 10s), jitter, retry_on = is_retryable)]";

/// A label, a dependency and an attribute.
const VARIANTS: [(&str, &str, &str); 3] = [
    ("none", "", ""),
    ("`#[resilient]`", RESILIENCE, HEADLINE),
    ("`#[instrument]`", "tracing = '0.1'", "#[tracing::instrument]"),
];

const RUNS: usize = 3;

fn main() {
    let apps = VARIANTS.map(|(_, dependency, attribute)| App::new(dependency, attribute));
    let crates = apps.each_ref().map(|app| app.cargo("build").matches("Compiling").count());
    let clean = fastest(&apps, |app| drop(app.cargo("clean")), "build");
    let [few, many] = [100, 1000].map(|count| fastest(&apps, |app| app.write(count), "check"));

    println!("| Attribute | Crates | Clean build, s | Check 100 functions, s | Check 1,000, s |");
    println!("|---|--:|--:|--:|--:|");
    for (row, (label, ..)) in VARIANTS.iter().enumerate() {
        let (crates, clean, few, many) = (crates[row], clean[row], few[row], many[row]);
        println!("| {label} | {crates} | {clean:.1} | {few:.2} | {many:.2} |");
    }
}

/// In seconds. The apps take turns, so that a slow spell of the machine hits them all.
fn fastest(apps: &[App; 3], prepare: impl Fn(&App), command: &str) -> [f64; 3] {
    let mut times = [f64::INFINITY; 3];
    for _ in 0..RUNS {
        for (app, time) in apps.iter().zip(&mut times) {
            prepare(app);
            let started = Instant::now();
            assert!(app.cargo(command).contains("app v"), "nothing was rebuilt");
            *time = time.min(started.elapsed().as_secs_f64());
        }
    }
    times
}

/// A tokio application whose functions all have one attribute.
struct App {
    folder: TempDir,
    attribute: &'static str,
}

impl App {
    fn new(dependency: &str, attribute: &'static str) -> Self {
        let app = Self { folder: TempDir::new().unwrap(), attribute };
        let manifest = "[package]\nname = 'app'\nedition = '2024'\n[dependencies]";
        let tokio = "tokio = { version = '1', features = ['full'] }";
        let folder = app.folder.path();
        fs::write(folder.join("Cargo.toml"), [manifest, tokio, dependency].join("\n")).unwrap();
        fs::create_dir(folder.join("src")).unwrap();
        app.write(1);
        app.cargo("fetch");
        app
    }

    fn write(&self, functions: u32) {
        fs::write(self.folder.path().join("src/main.rs"), program(self.attribute, functions))
            .unwrap();
    }

    /// Returns cargo's log.
    fn cargo(&self, command: &str) -> String {
        let (mut cargo, folder) = (Command::new(env!("CARGO")), self.folder.path());
        cargo.arg(command).current_dir(folder).env("CARGO_INCREMENTAL", "0");
        let output = cargo.env("CARGO_TARGET_DIR", folder.join("target")).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "{log}");
        log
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
