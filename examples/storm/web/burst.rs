//! What the page shows for a burst.

use super::address::{Address, Refusal};
use super::dials;
use super::simulate::simulate;
use crate::burst::{self, Run, SLOT, SLOTS_PER_SECOND};
use crate::flags::{Burst, literal};
use crate::strategy::{Guard, Strategy};
use crate::terminal;
use crate::words::counted;
use serde_json::{Value, json};

pub async fn answer(address: &Address, seed: u64) -> Result<Value, Refusal> {
    address.check(&dials::CHOICES, &dials::BURST)?;
    let settings = settings(address)?;
    let [chosen, other] = dials::CHOICES.map(|choice| address.strategy(choice));
    let run = |strategy| simulate(async move { burst::run(&settings, seed, strategy).await });
    let (chosen, other) = (chosen?, other?);
    let runs: [Run; 2] = tokio::join!(run(chosen), run(other)).into();
    Ok(json!({
        "sentence": sentence(&settings, &runs),
        "command": command(&settings, seed),
        "capacity": settings.capacity,
        "outage": settings.outage.as_secs_f64(),
        "slot": SLOT.as_secs_f64(),
        "runs": runs.map(|run| json!({
            "name": run.strategy.name(),
            "figures": terminal::burst_figures(&run),
            "code": format!("use resilience::resilient;\n\n{}", run.strategy.attribute(&settings)),
            "load": load(&run),
        })),
    }))
}

pub fn settings(address: &Address) -> Result<Burst, Refusal> {
    let [clients, capacity, attempts, base, cap, outage] = dials::BURST;
    let settings = Burst {
        clients: address.number(clients)?,
        capacity: address.number(capacity)?,
        attempts: address.number(attempts)?,
        base: address.duration(base)?,
        cap: address.duration(cap)?,
        outage: address.duration(outage)?,
    };
    if settings.base > settings.cap {
        let expected =
            format!("from {} ms to the cap of {} ms", base.min, settings.cap.as_millis());
        return Err(Refusal::of(
            base.name,
            base.label,
            &expected,
            &settings.base.as_millis().to_string(),
        ));
    }
    Ok(settings)
}

/// The start of each slot that had requests, in seconds, and the requests sent and served, per second.
fn load(run: &Run) -> Vec<(f64, u64, u64)> {
    let start = |slot| slot as f64 / SLOTS_PER_SECOND as f64;
    let rate = |requests| requests * SLOTS_PER_SECOND;
    run.load
        .iter()
        .map(|(&index, slot)| (start(index), rate(slot.sent), rate(slot.served)))
        .collect()
}

fn sentence(settings: &Burst, [chosen, other]: &[Run; 2]) -> String {
    let clause = |run: &Run, served: String| {
        let (sent, seconds) = (counted(run.sent(), "request"), run.drained.as_secs_f64());
        format!("{served} served and {} gave up, after {sent} in {seconds:.2} s", run.gave_up)
    };
    let were = |run: &Run| if run.served == 1 { "was" } else { "were" };
    let first = format!("{} of {} clients {}", chosen.served, settings.clients, were(chosen));
    let second = format!("{} {}", other.served, were(other));
    format!(
        "With {}, {}; with {}, {}.{}",
        chosen.strategy.in_words(),
        clause(chosen, first),
        other.strategy.in_words(),
        clause(other, second),
        explanation(settings, chosen, other),
    )
}

/// Why one run served more, where its strategy explains that.
fn explanation(settings: &Burst, chosen: &Run, other: &Run) -> &'static str {
    let (better, worse) =
        if chosen.served > other.served { (chosen, other) } else { (other, chosen) };
    let is_guarded = |run: &Run| !matches!(run.strategy.guard(), Guard::None);
    let first_slot_after_outage = settings.outage.div_duration_f64(SLOT).ceil() as u64;
    let sent_after_outage = |run: &Run| {
        run.load.range(first_slot_after_outage..).map(|(_, slot)| slot.sent).sum::<u64>()
    };
    if better.served == worse.served {
        ""
    } else if is_guarded(worse) && !is_guarded(better) && worse.sent() < better.sent() {
        " A budget or a breaker spares the service by failing callers early."
    } else if better.strategy.has_jitter() && !worse.strategy.has_jitter() {
        " Jitter spreads the retries out, so they use the capacity that idles between bursts."
    } else if worse.strategy.has_jitter()
        && better.strategy == Strategy::Exponential
        && !settings.outage.is_zero()
        && sent_after_outage(worse) < sent_after_outage(better)
    {
        " Jitter also shortens the waits, so more clients use up their attempts before the outage ends."
    } else {
        ""
    }
}

fn command(settings: &Burst, seed: u64) -> String {
    let Burst { clients, capacity, attempts, .. } = settings;
    let [base, cap, outage] = [settings.base, settings.cap, settings.outage].map(literal);
    format!(
        "cargo run --example storm -- --clients {clients} --capacity {capacity} \
         --attempts {attempts} --base {base} --cap {cap} --outage {outage} --seed {seed}"
    )
}
