//! The breaker beside a plain statement of its rules, over random calls, drops, panics and time.

use crate::Ending::{self, Failure, Panic, Rejection, Success};
use futures::FutureExt;
use futures::channel::oneshot;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::CircuitState::{self, Closed, HalfOpen, Open};
use resilience::{CircuitBreaker, resilient};
use resilience_tests::{Fault, Outcome, millis};
use std::collections::HashSet;
use std::panic::AssertUnwindSafe;

/// Time moves in twentieths of the window, where the real one is exact.
const TICK: u64 = 100;
const WINDOW: u64 = 20 * TICK;
const OPEN_FOR: u64 = 5 * TICK;
const FAILURES: usize = 3;
const MIN_ATTEMPTS: usize = 6;

#[derive(Default)]
struct Model {
    has_rate: bool,
    now: u64,
    /// Counts the changes of state.
    era: u32,
    opened_at: Option<u64>,
    is_probing: bool,
    /// The call that holds the probe's place, and since when.
    probe: Option<(u32, u64)>,
    /// When each result of this era came, and whether it was a failure.
    results: Vec<(u64, bool)>,
}

impl Model {
    fn state(&self) -> CircuitState {
        match self.opened_at {
            None => Closed,
            Some(time) if self.now < time + OPEN_FOR => Open,
            Some(_) => HalfOpen,
        }
    }

    /// The era, if the call is let through.
    fn admit(&mut self, call: u32) -> Option<u32> {
        match (self.state(), self.probe) {
            (Closed, _) => {}
            (Open, _) => return None,
            (HalfOpen, Some((_, since))) if self.now < since + OPEN_FOR => return None,
            (HalfOpen, _) => {
                self.era += u32::from(!self.is_probing);
                (self.is_probing, self.probe) = (true, Some((call, self.now)));
            }
        }
        Some(self.era)
    }

    fn abandon(&mut self, call: u32) {
        self.probe.take_if(|(holder, _)| *holder == call);
    }

    fn finish(&mut self, era: u32, failed: bool) {
        if era != self.era {
            return;
        }
        self.results.push((self.now, failed));
        let in_a_row = self.results.iter().rev().take_while(|(_, failed)| *failed).count();
        let recent: Vec<_> =
            self.results.iter().filter(|(time, _)| self.now < time + WINDOW).collect();
        let failures = recent.iter().filter(|(_, failed)| *failed).count();
        let too_often =
            self.has_rate && recent.len() >= MIN_ATTEMPTS && 2 * failures >= recent.len();
        if self.is_probing || in_a_row >= FAILURES || too_often {
            let opened_at = (failed || !self.is_probing).then_some(self.now);
            *self = Self {
                has_rate: self.has_rate,
                now: self.now,
                era: era + 1,
                opened_at,
                ..Self::default()
            };
        }
    }
}

#[resilient(retries = 0, breaker = breaker, retry_on = Fault::may_pass)]
async fn call(breaker: &CircuitBreaker, ending: oneshot::Receiver<Ending>) -> Outcome {
    ending.await.unwrap().outcome()
}

#[tokio::test(start_paused = true)]
async fn the_breaker_agrees_with_the_model() {
    let mut changes = HashSet::new();
    for seed in 0..100 {
        let mut random = SmallRng::seed_from_u64(seed);
        let mut model = Model { has_rate: seed % 2 == 0, ..Model::default() };
        let mut breaker = CircuitBreaker::new(FAILURES as u32, millis(OPEN_FOR));
        if model.has_rate {
            breaker = breaker.failure_rate(0.5, MIN_ATTEMPTS as u32, millis(WINDOW));
        }
        let mut running = Vec::new();
        for step in 0..500 {
            let before = model.state();
            match random.random_range(0..10) {
                0..2 => {
                    let time = TICK * random.random_range(1..4);
                    tokio::time::advance(millis(time)).await;
                    model.now += time;
                }
                2..6 => {
                    let (end, ending) = oneshot::channel();
                    let mut future =
                        Box::pin(AssertUnwindSafe(call(&breaker, ending)).catch_unwind());
                    let era = model.admit(step);
                    let refused = (&mut future).now_or_never().map(Result::unwrap);
                    assert_eq!(
                        refused,
                        era.is_none().then_some(Err(Fault::CircuitOpen)),
                        "seed {seed}, step {step}"
                    );
                    running.extend(era.map(|era| (step, era, end, future)));
                }
                _ if running.is_empty() => {}
                6 => model.abandon(running.swap_remove(random.random_range(0..running.len())).0),
                _ => {
                    let (number, era, end, future) =
                        running.swap_remove(random.random_range(0..running.len()));
                    let ending =
                        *[Success, Failure, Failure, Rejection, Panic].choose(&mut random).unwrap();
                    end.send(ending).unwrap();
                    match future.await {
                        Ok(_) => model.finish(era, ending == Failure),
                        Err(_) => model.abandon(number),
                    }
                }
            }
            assert_eq!(breaker.state(), model.state(), "seed {seed}, step {step}");
            changes.extend(Some((before, model.state())).filter(|(from, to)| from != to));
        }
    }
    assert_eq!(
        changes,
        [(Closed, Open), (Open, HalfOpen), (HalfOpen, Open), (HalfOpen, Closed)].into()
    );
}
