//! The results as text.

use crate::burst::{self, Run, SLOT};
use crate::contention::{self, Comparison};
use crate::flags::Burst;
use std::fmt::Display;

const CHART_WIDTH: u64 = 56;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn burst(burst: &Burst, runs: &[Run]) -> String {
    let Burst { clients, capacity, attempts, .. } = burst;
    let mut text = format!(
        "{clients} clients, up to {attempts} attempts each, a capacity of {capacity}/s\n\n"
    );
    text += &row("strategy", &[&"sent", &"served", &"gave up", &"peak/s", &"drained"]);
    for run in runs {
        let (peak, drained) =
            (run.peak_after_first_burst(), format!("{:.2} s", run.drained.as_secs_f64()));
        text +=
            &row(run.strategy.name(), &[&run.sent(), &run.served, &run.gave_up, &peak, &drained]);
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

fn chart(run: &Run, slots_per_column: u64, highest: u32) -> String {
    let bar = |column| {
        let slots = run.load.range(column * slots_per_column..(column + 1) * slots_per_column);
        slots.map(|(_, requests)| *requests).max().map_or(' ', |requests| {
            let height = (requests as f64).log(f64::from(highest) + 1.0);
            BARS[(height * BARS.len() as f64) as usize]
        })
    };
    (0..CHART_WIDTH).map(bar).collect()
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
