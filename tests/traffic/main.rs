//! The self-tuning guards against services and traffic drawn at random, on the paused clock.
//!
//! By default each test draws a few small services at most. `CASES=100 cargo test --release --test traffic -- --nocapture`
//! draws more and larger ones, and prints the figures. `SEED` moves on to other draws.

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

/// The most requests a second that a service of the quick draw can serve.
const SMALL_CAPACITY: f64 = 60.0;
/// The guards go by statistics, so one case in so many may miss its aim.
const CASES_PER_MISS: usize = 20;

fn setting(name: &str) -> Option<u64> {
    Some(std::env::var(name).ok()?.parse().expect("a whole number"))
}

/// Calm cases from `first_seed` on, each given its `shape`.
fn cases(first_seed: u64, shape: impl Fn(&mut Case, &mut Draw)) -> impl Iterator<Item = Case> {
    draw_cases(first_seed, 1, shape)
}

/// The same for a test whose cases differ too much for one to stand for the rest.
fn many_cases(first_seed: u64, shape: impl Fn(&mut Case, &mut Draw)) -> impl Iterator<Item = Case> {
    draw_cases(first_seed, CASES_PER_MISS as u64, shape)
}

fn draw_cases(
    first_seed: u64,
    quick_count: u64,
    shape: impl Fn(&mut Case, &mut Draw),
) -> impl Iterator<Item = Case> {
    let (first_seed, count) = (first_seed + setting("SEED").unwrap_or(0), setting("CASES"));
    (first_seed..first_seed + count.unwrap_or(quick_count)).map(move |seed| {
        let mut draw = Draw::new(seed);
        let mut case = draw.calm(seed);
        if count.is_none() {
            let most_workers = (SMALL_CAPACITY * case.service.mean_work).ceil() as usize;
            case.service.workers = case.service.workers.min(most_workers.max(4));
            case.processes = case.processes.min(2);
        }
        shape(&mut case, &mut draw);
        case
    })
}

fn run<C: Client>(case: Case, new_client: impl Fn() -> C) -> Score {
    let simulation = world::simulate(case, new_client);
    world::on_paused_clock(Harness::new().seed(case.seed).run(simulation)).0
}

fn default_dependency() -> Dependency {
    Dependency::new("service", DependencyConfig::new())
}

/// Scores each case, prints the figures, and fails if too many miss their aim.
fn judge<C: Client>(
    cases: impl Iterator<Item = Case>,
    new_client: fn() -> C,
    meets_aim: impl Fn(Case, Score) -> bool,
) {
    let mut results = Vec::from_iter(cases.map(|case| (case, run(case, new_client))));
    let goodputs = Vec::from_iter(results.iter().map(|(_, score)| 100.0 * score.goodput.min(1.0)));
    let (all, worst) = (goodputs.len(), goodputs.iter().copied().fold(100.0, f64::min));
    let mean = goodputs.iter().sum::<f64>() / all as f64;
    results.retain(|(case, score)| !meets_aim(*case, *score));
    let (name, met) = (std::thread::current().name().unwrap().to_owned(), all - results.len());
    println!("{name}: {met} of {all} meet the aim, goodput {mean:.1}%, worst {worst:.1}%");
    results.iter().for_each(|(case, score)| println!("  missed: {case:.3?} {score:.3?}"));
    assert!(results.len() <= all / CASES_PER_MISS);
}
