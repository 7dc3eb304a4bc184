//! What the attribute adds to a build and to a program, beside its peers. Arguments choose sections by name.

mod functions;
mod package;

use functions::Style;
use package::{Package, Platform};

/// Each time is the least of this many runs, since noise only ever adds time.
const RUNS: usize = 5;

fn main() {
    let sections: [(&str, fn()); 5] = [
        ("check", check),
        ("size", size),
        ("firmware", firmware),
        ("clean", clean),
        ("growth", growth),
    ];
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with("--")));
    println!("| Cost | Ours | Peer | The peer's | Ratio |\n|---|--:|---|--:|--:|");
    for (name, section) in sections {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            section();
        }
    }
}

fn check() {
    const FUNCTIONS: usize = 200;
    let package = Package::new("check", Platform::Host, "");
    let styles = [Style::Plain, Style::Readme, Style::Backon, Style::Dependency, Style::Instrument];
    let [plain, readme, backon, dependency, instrument] = least_times(styles, |style| {
        package.write(&style.functions(FUNCTIONS, 1));
        package.cpu_seconds(&["check"])
    });
    let label = format!("`cargo check` of {FUNCTIONS} functions");
    row(&label, readme - plain, "backon", backon - plain, "s");
    row(
        "the same with `dependency`",
        dependency - plain,
        "`#[instrument]`",
        instrument - plain,
        "s",
    );
}

fn size() {
    const FURTHER: usize = 20;
    let small = Package::new("small", Platform::Host, ONLY_TOKIO);
    first_functions(&small, "with only `tokio`", Style::Backon);

    let full = Package::new("full", Platform::Host, "");
    let [readme, backon, dependency, instrument] =
        [Style::Readme, Style::Backon, Style::Dependency, Style::Instrument].map(|style| {
            (added_size(&full, style, 2 + FURTHER) - added_size(&full, style, 2)) / FURTHER as f64
        });
    row("code, by each further function", readme, "backon", backon, "kB");
    row("the same with `dependency`", dependency, "`#[instrument]`", instrument, "kB");
}

fn firmware() {
    let features = "default-features = false, features = ['embassy-time-05']";
    let package = Package::new("firmware", Platform::CortexM4, features);
    first_functions(&package, "on a Cortex-M4", Style::BackonWithSleep);
}

/// The optimizer fits the shared code to a lone function's options, so the second function has a row too.
fn first_functions(package: &Package, setting: &str, peer: Style) {
    for (count, label) in
        [(1, &*format!("code, by the first function, {setting}")), (2, "by the first two")]
    {
        let [ours, backon] = [Style::Readme, peer].map(|style| added_size(package, style, count));
        row(label, ours, "backon", backon, "kB");
    }
}

fn clean() {
    let package = Package::new("clean", Platform::Host, ONLY_TOKIO);
    let programs = [
        ("a whole clean debug build, with only `tokio`", ""),
        ("the same with tokio's `net`", "tokio/net"),
    ];
    for (label, features) in programs {
        let [plain, ours] = least_times([Style::Plain, Style::Readme], |style| {
            package.write(&style.functions(1, 1));
            package.clean();
            let features = format!("{features} {}", style.library());
            package.cpu_seconds(&["build", "--no-default-features", "--features", &features])
        });
        row(label, ours, "no retries", plain, "s");
    }
}

/// Each input is four times its peer's, so a ratio of 4 is linear. The rows without retries show the compiler's own.
fn growth() {
    let [small, large] = ["quarter", "whole"].map(|name| Package::new(name, Platform::Host, ""));
    let styles = [
        (Style::Readme, "a whole rebuild after one edit in 1,000 functions"),
        (Style::Plain, "the same without retries"),
    ];
    for (style, label) in styles {
        let [quarter, whole] = least_times([(&small, 250), (&large, 1000)], |(package, count)| {
            package.rebuild_after_edit(&style.functions(count, 1))
        });
        row(label, whole, "250 functions", quarter, "s");
    }
    let styles = [
        (Style::Readme, "a whole `cargo check` of a body of 2,000 lines"),
        (Style::Plain, "the same without retries"),
    ];
    for (style, label) in styles {
        let [quarter, whole] = least_times([500, 2000], |lines| {
            small.write(&style.functions(1, lines));
            small.cpu_seconds(&["check"])
        });
        row(label, whole, "500 lines", quarter, "s");
    }
}

const ONLY_TOKIO: &str = "default-features = false, features = ['tokio']";

/// In kB, over the same functions without retries.
fn added_size(package: &Package, style: Style, count: usize) -> f64 {
    let [plain, styled] = [Style::Plain, style].map(|style| {
        package.write(&style.functions(count, 1));
        package.code_size()
    });
    (styled - plain) / 1000.0
}

/// The cases take turns, so that a slow spell of the machine hits them all.
fn least_times<T: Copy, const N: usize>(cases: [T; N], time: impl Fn(T) -> f64) -> [f64; N] {
    (0..RUNS).fold([f64::INFINITY; N], |least, _| {
        std::array::from_fn(|index| least[index].min(time(cases[index])))
    })
}

fn row(label: &str, ours: f64, peer: &str, theirs: f64, unit: &str) {
    let ratio = ours / theirs;
    println!("| {label} | {ours:.2} {unit} | {peer} | {theirs:.2} {unit} | {ratio:.2} |");
}
