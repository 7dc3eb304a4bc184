//! The build without `std`, on embassy's executor.

mod chip;

use embassy_futures::join::{join, join_array};
use embassy_futures::select::select;
use embassy_time::{Instant, Timer};
use resilience::{CircuitBreaker, CircuitState, Error, Policy, Reason, resilient, retry};
use std::future::pending;
use std::time::Duration;

#[derive(Debug, PartialEq)]
enum Fault {
    Down,
    Guard(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Guard(error)
    }
}

fn now() -> u64 {
    Instant::now().as_millis()
}

#[test]
fn waits_follow_the_backoff_and_hooks_run() {
    #[resilient(
        retries = 4,
        backoff = exponential(100ms, 300ms, factor = 1.5),
        on_give_up = |_, event| *reason = Some(event.reason),
    )]
    async fn call(starts: &mut Vec<u64>, reason: &mut Option<Reason>) -> Result<(), Fault> {
        starts.push(now());
        Err(Fault::Down)
    }
    chip::run(async {
        let (mut starts, mut reason) = (Vec::new(), None);
        assert_eq!(call(&mut starts, &mut reason).await, Err(Fault::Down));
        assert_eq!((starts, reason), (vec![0, 100, 250, 475, 775], Some(Reason::Exhausted)));
    });
}

#[test]
fn the_seed_decides_the_jitter() {
    chip::run(async {
        let [one, same, other] = [1, 1, 2].map(|seed| {
            resilience::seed_jitter(seed);
            Vec::from_iter(Policy::new().delays())
        });
        assert_eq!(one, same);
        assert!(one.iter().zip(&other).all(|(one, other)| one != other));
    });
}

#[test]
fn a_timeout_is_retried_until_the_deadline() {
    #[resilient(retries = 9, backoff = none, timeout = 100ms, deadline = 250ms)]
    async fn hang() -> Result<(), Fault> {
        pending().await
    }
    chip::run(async {
        assert!(matches!(
            hang().await,
            Err(Fault::Guard(Error::DeadlineExceeded { attempts: 3, .. }))
        ));
        assert_eq!(now(), 250);
    });
}

#[test]
fn the_longest_wait_neither_ends_early_nor_panics() {
    chip::run(async {
        let call = retry!(backoff = fixed(Duration::MAX), async { Err::<(), _>(Fault::Down) });
        assert!(select(call, Timer::after_secs(1)).await.is_second());
    });
}

#[test]
fn a_deadline_reaches_nested_calls_and_no_sibling() {
    #[resilient(retries = 0, deadline = 1s, single_layer)]
    async fn outer(attempts: &mut u32) -> Result<(), Fault> {
        Timer::after_millis(400).await;
        assert_eq!(resilience::time_left(), Some(Duration::from_millis(600)));
        retry!(async {
            *attempts += 1;
            Err(Fault::Down)
        })
        .await
    }
    chip::run(async {
        let sibling = async {
            Timer::after_millis(200).await;
            resilience::time_left()
        };
        let mut attempts = 0;
        assert_eq!(join(outer(&mut attempts), sibling).await, (Err(Fault::Down), None));
        assert_eq!(attempts, 1);
    });
}

#[test]
fn a_budget_runs_out_and_is_earned_back() {
    static BUDGET: resilience::RetryBudget = resilience::RetryBudget::new(0.5).burst(2);
    #[resilient(retries = 9, backoff = none, budget = BUDGET, attempt = n)]
    async fn attempts() -> Result<(), u32> {
        Err(n)
    }
    chip::run(async {
        assert_eq!(
            [attempts().await, attempts().await, attempts().await],
            [Err(3), Err(1), Err(2)]
        );
    });
}

const OPEN_FOR: Duration = Duration::from_millis(100);

#[resilient(retries = 0, breaker = breaker)]
async fn through(
    breaker: &CircuitBreaker,
    body: impl AsyncFn() -> Result<(), Fault>,
) -> Result<(), Fault> {
    body().await
}

async fn half_open() -> CircuitBreaker {
    let breaker = CircuitBreaker::new(1, OPEN_FOR);
    assert_eq!(through(&breaker, async || Err(Fault::Down)).await, Err(Fault::Down));
    assert!(matches!(through(&breaker, async || Ok(())).await, Err(Fault::Guard(_))));
    Timer::after_millis(100).await;
    breaker
}

#[test]
fn one_probe_passes_with_the_calls_inside_it() {
    chip::run(async {
        let breaker = half_open().await;
        let probe = through(&breaker, async || {
            Timer::after_millis(10).await;
            through(&breaker, async || Ok(())).await
        });
        let (probe, other) = join(probe, through(&breaker, async || Ok(()))).await;
        assert!(probe.is_ok() && other.is_err());
        assert_eq!(breaker.state(), CircuitState::Closed);
    });
}

#[test]
fn a_dropped_probe_frees_its_place_at_once() {
    chip::run(async {
        let breaker = half_open().await;
        for _ in 0..20 {
            let hanging = through(&breaker, async || pending().await);
            assert!(select(hanging, Timer::after_millis(1)).await.is_second());
        }
        assert_eq!(through(&breaker, async || Ok(())).await, Ok(()));
    });
}

#[test]
fn more_breakers_than_the_table_holds_still_recover() {
    chip::run(async {
        let breakers = join_array([(); 12].map(|()| half_open())).await;
        let hanging = breakers.each_ref().map(|breaker| through(breaker, async || pending().await));
        assert!(select(join_array(hanging), Timer::after_millis(1)).await.is_second());
        Timer::after_millis(100).await;
        let probes = breakers.each_ref().map(|breaker| {
            through(breaker, async || {
                Timer::after_millis(1).await;
                Ok(())
            })
        });
        assert!(join_array(probes).await.iter().all(Result::is_ok));
    });
}

#[test]
fn a_breaker_of_the_functions_own_takes_run_time_settings() {
    fn failures() -> u32 {
        2
    }
    #[resilient(retries = 9, backoff = none, breaker(failures = failures(), open_for = 1s), attempt = n, into_error = |_| 0)]
    async fn attempts() -> Result<(), u32> {
        Err(n)
    }
    chip::run(async { assert_eq!([attempts().await, attempts().await], [Err(2), Err(0)]) });
}

#[test]
fn the_derive_needs_no_std() {
    use resilience::{Verdict, transient};
    #[derive(resilience::Classify)]
    enum Failure {
        Guard(Error),
        #[classify(source)]
        Chain(Error),
        #[classify(busy)]
        BusIsTaken,
    }
    chip::run(async {
        let hang =
            retry!(retries = 0, timeout = 1s, async { pending::<Result<(), Error>>().await });
        let late = hang.await.unwrap_err();
        let failures = [Failure::Guard(late.clone()), Failure::Chain(late), Failure::BusIsTaken];
        assert_eq!(
            failures.each_ref().map(transient),
            [Verdict::Retry, Verdict::Retry, Verdict::Busy]
        );
    });
}
