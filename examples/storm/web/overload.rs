//! What the page shows for an overload.

use super::address::{Address, Refusal};
use super::dials;
use super::simulate::simulate;
use crate::flags::{Overload, literal};
use crate::overload::{
    self, CAPACITY, Client, FINAL_SECONDS, Outcome, PLAIN_RETRIES, Run, STALL_STARTS,
};
use crate::terminal;
use crate::words::{counted, seconds};
use serde_json::{Value, json};

pub async fn answer(address: &Address, seed: u64) -> Result<Value, Refusal> {
    address.check(&[], &dials::OVERLOAD)?;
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
            (Outcome::Working { after }, true) => format!("is back within {}", seconds(after)),
            (Outcome::Working { .. }, false) => "keeps working".to_owned(),
            (Outcome::Draining, _) => "is still working off its queue".to_owned(),
            (Outcome::Degraded, true) => "comes back only in part".to_owned(),
            (Outcome::Degraded, false) => "works only in part".to_owned(),
            (Outcome::Down, true) => "stays down".to_owned(),
            (Outcome::Down, false) => "goes down".to_owned(),
        };
        let before = if has_stall && run.is_down_before_stall(settings) {
            "is down even before the stall, and "
        } else {
            ""
        };
        let goodput = counted(run.final_goodput() as u64, "call");
        format!("{before}{state}, with a goodput of {goodput}/s in the last {FINAL_SECONDS} s")
    };
    let stall = if has_stall {
        format!("a stall of {}", seconds(settings.stall))
    } else {
        "no stall".to_owned()
    };
    format!(
        "With {stall} at {} calls/s, the service under plain retries {}; under a Dependency it {}.{}",
        settings.load,
        clause(plain),
        clause(guarded),
        excess(settings, guarded).unwrap_or_default(),
    )
}

/// Explains a `Dependency`'s failures and latency when there are more requests than the service can do.
fn excess(settings: &Overload, guarded: &Run) -> Option<String> {
    let error_share = f64::from(settings.errors) / 100.0;
    let attempts: f64 = (0..=PLAIN_RETRIES).map(|retry| error_share.powf(retry.into())).sum();
    let needed = f64::from(settings.load) * attempts;
    let successes = seconds(guarded.final_success_latency?);
    let remedy = match guarded.refused {
        0 => "but the Dependency has refused none so far".to_owned(),
        refused => format!("so the Dependency refused {refused} of them"),
    };
    (needed > f64::from(CAPACITY)).then(|| {
        format!(" The calls need more than the capacity, {remedy}. A call that succeeds takes a median of {successes}.")
    })
}

fn command(settings: &Overload, seed: u64) -> String {
    let Overload { load, errors, .. } = settings;
    let [stall, timeout] = [settings.stall, settings.timeout].map(literal);
    format!(
        "cargo run --example storm -- overload --load {load} --errors {errors} --stall {stall} \
         --timeout {timeout} --seed {seed}"
    )
}
