//! The results as text.

use crate::burst::{self, Run, SLOT};
use crate::contention::{self, Comparison};
use crate::flags::{Burst, Overload, literal};
use crate::overload::{self, CAPACITY, FINAL_SECONDS, Outcome, SECONDS, STALL_STARTS, Second};
use crate::words::{counted, seconds};
use std::fmt::Display;

const CHART_WIDTH: u64 = 56;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn burst(burst: &Burst, runs: &[Run]) -> String {
    let Burst { clients, capacity, attempts, .. } = burst;
    let [clients_text, attempts] = [(clients, "client"), (attempts, "attempt")]
        .map(|(count, noun)| counted((*count).into(), noun));
    let mut text = format!("{clients_text}, up to {attempts} each, a capacity of {capacity}/s\n\n");
    text += &row("strategy", &[&"sent", &"served", &"gave up", &"peak/s", &"drained"]);
    for run in runs {
        let [sent, served, gave_up, peak, drained] = burst_figures(run);
        text += &row(run.strategy.name(), &[&sent, &served, &gave_up, &peak, &drained]);
    }
    text += "\npeak/s is the busiest 50 ms after the first burst, as requests a second.\n";

    let slots_per_column = burst::slots(runs).div_ceil(CHART_WIDTH);
    let shown = SLOT.as_secs_f64() * (slots_per_column * CHART_WIDTH) as f64;
    text += &format!("\nLoad from 0 to {shown:.1} s, on a logarithmic scale:\n\n");
    for run in runs {
        text +=
            &format!("{:22}|{}|\n", run.strategy.name(), chart(run, slots_per_column, *clients));
    }
    text
}

/// One run's row of the table.
pub fn burst_figures(run: &Run) -> [String; 5] {
    [
        run.sent().to_string(),
        run.served.to_string(),
        run.gave_up.to_string(),
        run.peak_after_first_burst().to_string(),
        format!("{:.2} s", run.drained.as_secs_f64()),
    ]
}

fn chart(run: &Run, slots_per_column: u64, highest: u32) -> String {
    let bar = |column| {
        let slots = run.load.range(column * slots_per_column..(column + 1) * slots_per_column);
        slots.map(|(_, slot)| slot.sent).max().map_or(' ', |requests| {
            let height = (requests as f64).log(f64::from(highest) + 1.0);
            BARS[(height * BARS.len() as f64) as usize]
        })
    };
    (0..CHART_WIDTH).map(bar).collect()
}

pub fn overload(settings: &Overload, runs: &[overload::Run]) -> String {
    let Overload { load, errors, .. } = settings;
    let [stall, starts, timeout] = [settings.stall, STALL_STARTS, settings.timeout].map(literal);
    let mut text = format!(
        "{load} calls/s, a capacity of {CAPACITY}/s, {errors}% errors, a timeout of {timeout}, \
         a stall of {stall} at {starts}\n\n"
    );
    text +=
        &row("client", &[&"sent", &"succeeded", &"failed", &"max queue", &"goodput/s", &"back in"]);
    for run in runs {
        let [sent, succeeded, failed, queue, goodput, back] = overload_figures(settings, run);
        text += &row(run.client.name(), &[&sent, &succeeded, &failed, &queue, &goodput, &back]);
    }
    text += &format!(
        "\ngoodput/s is the calls that succeed in a second, over the last {FINAL_SECONDS} s.\n\
         back in is the time from the end of the stall until the service works again.\n"
    );
    text += &timeline("Goodput", "a second", runs, |second| Some(second.goodput));
    text += &timeline("Median latency", "ms", runs, |second| {
        second.latency.map(|latency| latency.as_millis() as usize)
    });
    text + &timeline("Concurrency limit", "at once", runs, |second| second.limit)
}

/// One run's row of the table.
pub fn overload_figures(settings: &Overload, run: &overload::Run) -> [String; 6] {
    let back_in = match run.outcome(settings) {
        _ if settings.stall.is_zero() => "-".to_owned(),
        Outcome::Working { after } => seconds(after),
        Outcome::Draining => "not yet".to_owned(),
        Outcome::Degraded => "in part".to_owned(),
        Outcome::Down => "never".to_owned(),
    };
    [
        run.sent.to_string(),
        run.succeeded.to_string(),
        run.failed.to_string(),
        run.longest_queue().to_string(),
        run.final_goodput().to_string(),
        back_in,
    ]
}

/// One bar for each second of each run that has this measure.
fn timeline(
    title: &str,
    unit: &str,
    runs: &[overload::Run],
    measure: impl Fn(&Second) -> Option<usize>,
) -> String {
    let highest = runs.iter().flat_map(|run| &run.seconds).filter_map(&measure).max().unwrap_or(0);
    let bar = |second| match measure(second) {
        None | Some(0) => ' ',
        Some(value) => BARS[(value * BARS.len()).div_ceil(highest) - 1],
    };
    let mut text = format!("\n{title} from 0 to {SECONDS} s, up to {highest} {unit}:\n");
    for run in runs.iter().filter(|run| run.seconds.iter().any(|second| measure(second).is_some()))
    {
        let bars: String = run.seconds.iter().map(bar).collect();
        text += &format!("{:16}|{bars}|\n", run.client.name());
    }
    text
}

pub fn contention(comparisons: &[Comparison]) -> String {
    let (clients, runs) = (contention::CLIENTS, contention::RUNS);
    let mut text = format!("{clients} clients update one row: the mean of {runs} runs\n\n");
    text += &row("strategy", &[&"writes", &"published", &"off by"]);
    for Comparison { strategy, mean_writes, published } in comparisons {
        let off = 100.0 * (f64::from(*mean_writes) / f64::from(*published) - 1.0);
        text += &row(strategy, &[mean_writes, published, &format!("{off:+.1}%")]);
    }
    text
}

fn row(label: &str, cells: &[&dyn Display]) -> String {
    cells.iter().fold(format!("{label:21}"), |row, cell| format!("{row} {cell:>10}")) + "\n"
}
