//! Shows what retries do to a service, by running real `#[resilient]` functions on a paused clock.

mod burst;
mod clock;
mod contention;
mod flags;
mod overload;
mod strategy;
mod svg;
mod terminal;
mod web;
mod words;

use clap::Parser;
use flags::{Command, Flags};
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
    let text = match &flags.command {
        None => return run_burst(flags),
        Some(Command::Serve { port }) => return web::serve(*port, flags.seed),
        Some(Command::Overload(settings)) => {
            terminal::overload(settings, &overload::compare(settings, flags.seed))
        }
        Some(Command::Contention) => terminal::contention(&contention::compare(flags.seed)),
    };
    Ok(stdout().write_all(text.as_bytes())?)
}

fn run_burst(flags: &Flags) -> Result<(), Box<dyn Error>> {
    let burst = &flags.burst;
    if burst.base > burst.cap {
        return Err(format!("--base ({:?}) is above --cap ({:?})", burst.base, burst.cap).into());
    }
    let runs = burst::compare(burst, flags.seed);
    stdout().write_all(terminal::burst(burst, &runs).as_bytes())?;
    if let Some(path) = &flags.svg {
        let written = std::fs::write(path, svg::draw(burst, &runs)?);
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}
