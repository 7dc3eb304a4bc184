//! What the page shows for an overload.

use super::address::{Address, Refusal};
use super::dials;
use super::simulate::simulate;
use crate::flags::{Overload, literal};
use crate::overload::{self, CAPACITY, Client, Outcome, Run, STALL_STARTS};
use crate::terminal;
use serde_json::{Value, json};

pub async fn answer(address: &Address, seed: u64) -> Result<Value, Refusal> {
    let settings = settings(address)?;
    let run = |client| simulate(async move { overload::run(&settings, seed, client).await });
    let runs: [Run; 2] = tokio::join!(run(Client::Plain), run(Client::Dependency)).into();
    Ok(json!({
        "sentence": sentence(&settings, &runs),
        "command": command(&settings, seed),
        "load": settings.load,
        "capacity": CAPACITY,
        "stall": [STALL_STARTS.as_secs_f64(), (STALL_STARTS + settings.stall).as_secs_f64()],
        "runs": runs.map(|run| json!({
            "name": run.client.name(),
            "figures": terminal::overload_figures(&settings, &run),
            "code": run.client.code(&settings),
            "seconds": Value::from_iter(run.seconds.iter().map(|second| json!({
                "goodput": second.goodput,
                "latency": second.latency.map(|latency| latency.as_secs_f64()),
                "queued": second.queued,
                "limit": second.limit,
            }))),
        })),
    }))
}

pub fn settings(address: &Address) -> Result<Overload, Refusal> {
    let [load, errors, stall, timeout] = dials::OVERLOAD;
    Ok(Overload {
        load: address.number(load)?,
        errors: address.number(errors)?,
        stall: address.duration(stall)?,
        timeout: address.duration(timeout)?,
    })
}

fn sentence(settings: &Overload, [plain, guarded]: &[Run; 2]) -> String {
    let has_stall = !settings.stall.is_zero();
    let clause = |run: &Run| {
        let state = match (run.outcome(settings), has_stall) {
            (Outcome::Working { after }, true) => {
                format!("is back within {} s", after.as_millis() as f64 / 1000.0)
            }
            (Outcome::Working { .. }, false) => "keeps working".to_owned(),
            (Outcome::Degraded, true) => "comes back only in part".to_owned(),
            (Outcome::Degraded, false) => "works only in part".to_owned(),
            (Outcome::Down, true) => "stays down".to_owned(),
            (Outcome::Down, false) => "goes down".to_owned(),
        };
        format!("{state} and ends at a goodput of {} calls/s", run.final_goodput())
    };
    let trouble = match has_stall {
        true => format!("After a stall of {} s", settings.stall.as_millis() as f64 / 1000.0),
        false => "With no stall".to_owned(),
    };
    format!(
        "{trouble} at {} calls/s, the service under plain retries {}; under a Dependency it {}.",
        settings.load,
        clause(plain),
        clause(guarded),
    )
}

fn command(settings: &Overload, seed: u64) -> String {
    let Overload { load, errors, .. } = settings;
    let [stall, timeout] = [settings.stall, settings.timeout].map(literal);
    format!(
        "cargo run --example storm -- overload --load {load} --errors {errors} --stall {stall} \
         --timeout {timeout} --seed {seed}"
    )
}
