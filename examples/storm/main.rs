//! Shows what retries do to a service, by running real `#[resilient]` functions on a paused clock.

mod contention;
mod flags;
mod overload;
mod svg;
mod terminal;

use clap::Parser;
use flags::{Flags, Scenario};
use std::error::Error;
use std::io::{Write, stdout};
use std::process::ExitCode;

fn main() -> ExitCode {
    match run(&Flags::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(flags: &Flags) -> Result<(), Box<dyn Error>> {
    if let Some(Scenario::Contention) = flags.scenario {
        let table = terminal::contention(&contention::compare(flags.seed));
        return Ok(stdout().write_all(table.as_bytes())?);
    }
    let storm = &flags.storm;
    if storm.base > storm.cap {
        return Err(format!("--base ({:?}) is above --cap ({:?})", storm.base, storm.cap).into());
    }
    let runs = overload::compare(storm, flags.seed);
    stdout().write_all(terminal::overload(storm, &runs).as_bytes())?;
    if let Some(path) = &flags.svg {
        let written = std::fs::write(path, svg::draw(storm, &runs)?);
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}

/// Runs `work` on a clock that jumps to the next timer whenever every task waits.
fn on_paused_clock<T>(work: impl Future<Output = T>) -> T {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_time().start_paused(true).build().expect("needs no resources").block_on(work)
}
