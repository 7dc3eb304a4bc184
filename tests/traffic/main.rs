//! The self-tuning guards against services and traffic drawn at random, on the paused clock.
//!
//! `CASES=100 cargo test --release --test traffic -- --nocapture` draws more of each kind, and prints
//! the figures. `SEED` moves on to other draws.

mod adaptive_limit;
mod clients;
mod draw;
mod harm;
mod quota;
mod rescue;
mod service;
mod world;

use draw::Draw;
use resilience::testing::Harness;
use resilience::{Dependency, DependencyConfig};
use world::{Case, Client, Score};

/// Calm cases from `first_seed` on, each given its `shape`.
fn cases(first_seed: u64, shape: impl Fn(&mut Case, &mut Draw)) -> impl Iterator<Item = Case> {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first_seed = first_seed + setting("SEED", 0);
    (first_seed..first_seed + setting("CASES", 1)).map(move |seed| {
        let mut draw = Draw::new(seed);
        let mut case = draw.calm(seed);
        shape(&mut case, &mut draw);
        case
    })
}

fn run<C: Client>(case: Case, new_client: impl Fn() -> C) -> Score {
    let simulation = world::simulate(case, new_client);
    world::on_paused_clock(Harness::new().seed(case.seed).run(simulation)).0
}

/// Runs each case with plain retries and with a default `Dependency`, and prints the worst one.
/// `meets_aim` is given those two scores, in that order.
fn compare(cases: impl Iterator<Item = Case>, meets_aim: impl Fn(&Case, Score, Score) -> bool) {
    let new_dependency = || Dependency::new("service", DependencyConfig::new());
    let mut results: Vec<_> =
        cases.map(|case| (case, run(case, || clients::Plain), run(case, new_dependency))).collect();
    results.sort_by(|(.., a), (.., b)| a.goodput.total_cmp(&b.goodput));
    let (all, (_, plain, ours)) = (results.len(), results[0]);
    results.retain(|(case, plain, ours)| !meets_aim(case, *plain, *ours));
    let figures =
        |score: Score| format!("{:.1}% in {:.2?}", 100.0 * score.goodput.min(1.0), score.time);
    let (name, met) = (std::thread::current().name().unwrap().to_owned(), all - results.len());
    println!("{name}: {met} of {all}, worst {}, plain {}", figures(ours), figures(plain));
    let misses = results
        .iter()
        .map(|(case, plain, ours)| format!("{case:.3?}\nplain {plain:.3?}\nours {ours:.3?}\n"));
    assert!(results.is_empty(), "{}", misses.collect::<String>());
}
