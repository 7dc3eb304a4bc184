//! Instructions, by running itself under callgrind, and time.

use resilience_benches::{Also, Measurement, Outcome, RETRIES, drive, each_case, runtime};
use std::process::Command;
use std::time::Instant;

const COUNTED_CALLS: u64 = 10_000;
const TIMED_CALLS: u64 = 2_000_000;
const TIMED_RUNS: usize = 15;

fn main() {
    if let [_, mode, name, calls, failures] = &std::env::args().collect::<Vec<_>>()[..]
        && mode == "drive"
    {
        let (calls, failures) = (calls.parse().unwrap(), failures.parse().unwrap());
        return each_case(&mut Counted { name, calls, failures });
    }
    println!("| Case | Instructions added | ns per call | Two threads | Instructions per retry |");
    println!("|---|--:|--:|--:|--:|");
    each_case(&mut Table { bare: None });
}

/// The process that callgrind watches.
struct Counted<'a> {
    name: &'a str,
    calls: u64,
    failures: u32,
}

impl Measurement for Counted<'_> {
    fn case<F: Future<Output = Outcome>>(&mut self, name: &str, _: Also, call: impl Fn(u64) -> F) {
        if name == self.name {
            drive(&runtime(self.failures > 0), &call, self.calls, self.failures);
        }
    }
}

struct Table {
    bare: Option<f64>,
}

impl Measurement for Table {
    fn case<F: Future<Output = Outcome>>(
        &mut self,
        name: &str,
        also: Also,
        call: impl Fn(u64) -> F + Sync,
    ) {
        let success = instructions(name, 0);
        let added = success - *self.bare.get_or_insert(success);
        let alone = nanoseconds(&call, 1);
        let (mut shared, mut retry) = (String::new(), String::new());
        match also {
            Also::Shares => shared = format!("{:.2}×", nanoseconds(&call, 2) / alone),
            Also::Retries => {
                retry =
                    format!("{:.0}", (instructions(name, RETRIES) - success) / f64::from(RETRIES))
            }
            Also::Nothing => {}
        }
        println!("| {name} | {added:.0} | {alone:.1} | {shared} | {retry} |");
    }
}

/// Per call. The difference between two runs leaves out the start of the process.
fn instructions(name: &str, failures: u32) -> f64 {
    let total = |calls: u64| {
        let profile = tempfile::NamedTempFile::new().unwrap();
        let status = Command::new("valgrind")
            .args(["--quiet", "--tool=callgrind"])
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
