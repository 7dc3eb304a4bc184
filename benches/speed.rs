//! Instructions, by running itself under callgrind, and time. Arguments choose cases by a part of their names.

use resilience_benches::{Also, Measurement, Outcome, RETRIES, drive, each_case, runtime};
use std::process::Command;
use std::time::Instant;

const COUNTED_CALLS: u64 = 10_000;
const TIMED_CALLS: u64 = 500_000;
const TIMED_RUNS: usize = 15;

fn main() {
    let mut mode = match &std::env::args().collect::<Vec<_>>()[..] {
        [_, word, case, calls, failures] if word == "drive" => Mode::Counted {
            case: case.clone(),
            calls: calls.parse().unwrap(),
            failures: failures.parse().unwrap(),
        },
        arguments => {
            println!(
                "| Case | Instructions added | ns per call | Two threads | Instructions per retry |"
            );
            println!("|---|--:|--:|--:|--:|");
            let chosen = arguments.iter().skip(1).filter(|word| !word.starts_with("--")).cloned();
            Mode::Table { bare: None, chosen: chosen.collect() }
        }
    };
    each_case(&mut mode);
}

/// One type for both, so that the code that is counted is the code that is timed.
enum Mode {
    /// The process that callgrind watches.
    Counted {
        case: String,
        calls: u64,
        failures: u32,
    },
    Table {
        bare: Option<f64>,
        chosen: Vec<String>,
    },
}

impl Measurement for Mode {
    fn case<F: Future<Output = Outcome>>(
        &mut self,
        name: &str,
        also: Also,
        call: impl Fn(u64) -> F + Sync,
    ) {
        let bare = match self {
            Self::Counted { case, calls, failures } if case == name => {
                return drive(&runtime(*failures > 0), &call, *calls, *failures);
            }
            Self::Counted { .. } => return,
            Self::Table { bare: Some(_), chosen } if !is_chosen(name, chosen) => return,
            Self::Table { bare, .. } => bare,
        };
        let success = instructions(name, 0);
        let added = success - *bare.get_or_insert(success);
        let alone = nanoseconds(&call, 1);
        let (mut shared, mut retry) = (String::new(), String::new());
        match also {
            Also::Shares => shared = format!("{:.2}×", nanoseconds(&call, 2) / alone),
            Also::Retries => {
                let added = instructions(name, RETRIES) - success;
                retry = format!("{:.0}", added / f64::from(RETRIES));
            }
            Also::Nothing => {}
        }
        println!("| {name} | {added:.0} | {alone:.1} | {shared} | {retry} |");
    }
}

fn is_chosen(name: &str, chosen: &[String]) -> bool {
    chosen.is_empty() || chosen.iter().any(|part| name.contains(part))
}

/// Per call. The difference between two runs leaves out what only the first calls do.
fn instructions(name: &str, failures: u32) -> f64 {
    let total = |calls: u64| {
        let profile = tempfile::NamedTempFile::new().unwrap();
        let status = Command::new("valgrind")
            .args(["--quiet", "--tool=callgrind", "--toggle-collect=resilience_benches::drive"])
            .arg(format!("--callgrind-out-file={}", profile.path().display()))
            .arg(std::env::current_exe().unwrap())
            .args(["drive", name, &calls.to_string(), &failures.to_string()])
            .status();
        assert!(status.expect("counting instructions needs valgrind").success());
        let profile = std::fs::read_to_string(profile).unwrap();
        profile.lines().find_map(|line| line.strip_prefix("totals: ")?.parse::<f64>().ok()).unwrap()
    };
    (total(2 * COUNTED_CALLS) - total(COUNTED_CALLS)) / COUNTED_CALLS as f64
}

/// Per call on each thread, in the fastest run: noise only ever adds time.
fn nanoseconds<F: Future<Output = Outcome>>(
    call: &(impl Fn(u64) -> F + Sync),
    threads: usize,
) -> f64 {
    let run = |_| {
        let started = Instant::now();
        std::thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| drive(&runtime(false), call, TIMED_CALLS, 0));
            }
        });
        started.elapsed()
    };
    (0..TIMED_RUNS).map(run).min().unwrap().as_nanos() as f64 / TIMED_CALLS as f64
}
