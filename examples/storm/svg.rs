//! The load over time as a picture, with one panel for each strategy.

use crate::burst::{self, Run, SLOT, SLOTS_PER_SECOND};
use crate::flags::Burst;
use plotters::prelude::*;
use std::error::Error;

const LOAD: RGBColor = RGBColor(40, 100, 170);
const CAPACITY: RGBColor = RGBColor(200, 50, 40);

pub fn draw(burst: &Burst, runs: &[Run]) -> Result<String, Box<dyn Error>> {
    let seconds = |slot: u64| slot as f64 * SLOT.as_secs_f64();
    let (end, capacity) = (seconds(burst::slots(runs)), f64::from(burst.capacity));
    let top = 1.5 * capacity.max((u64::from(burst.clients) * SLOTS_PER_SECOND) as f64);
    let bottom = capacity.min(SLOTS_PER_SECOND as f64) / 2.0;

    let mut svg = String::new();
    {
        let picture = SVGBackend::with_string(&mut svg, (900, 660)).into_drawing_area();
        picture.fill(&WHITE)?;
        let title = format!(
            "Requests a second when {} clients call at once (log scale; red: capacity)",
            burst.clients
        );
        let panels =
            picture.titled(&title, ("sans-serif", 22))?.split_evenly((runs.len().div_ceil(2), 2));
        for (panel, run) in panels.iter().zip(runs) {
            let caption =
                format!("{}: {} sent, {} served", run.strategy.name(), run.sent(), run.served);
            let mut chart = ChartBuilder::on(panel)
                .caption(caption, ("sans-serif", 18))
                .margin(10)
                .x_label_area_size(20)
                .y_label_area_size(52)
                .build_cartesian_2d(0.0..end, (bottom..top).log_scale())?;
            chart
                .configure_mesh()
                .disable_mesh()
                .label_style(("sans-serif", 14))
                .x_labels(7)
                .y_labels(4)
                .x_label_formatter(&|time| format!("{} s", (time * 100.0).round() / 100.0))
                .y_label_formatter(&|rate| format!("{rate:.0}"))
                .draw()?;
            chart.draw_series(run.load.iter().map(|(&slot, &requests)| {
                let rate = (requests.sent * SLOTS_PER_SECOND) as f64;
                Rectangle::new([(seconds(slot), bottom), (seconds(slot + 1), rate)], LOAD.filled())
            }))?;
            chart.draw_series(LineSeries::new([(0.0, capacity), (end, capacity)], CAPACITY))?;
        }
        picture.present()?;
    }
    Ok(svg)
}

#[test]
fn each_strategy_has_a_panel() {
    let flags =
        <crate::Flags as clap::Parser>::parse_from(["storm", "--clients=1", "--attempts=1"]);
    let svg = draw(&flags.burst, &burst::compare(&flags.burst, 1)).unwrap();
    assert_eq!(svg.matches(": 1 sent, 1 served").count(), 8);
}
