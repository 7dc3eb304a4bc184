//! One operation, called through each library: 5 retries, exponential from 100 ms to 10 s, jitter.

mod ours;
mod peers;

pub use ours::headline;

use failsafe::futures::CircuitBreaker as _;
use futures::TryFutureExt;
use layered::{Execute, Service as _, Stack};
use ours::*;
use peers::*;
use resilience::{
    Backoff, ConcurrencyLimit, Dependency, DependencyConfig, Jitter, Policy, RateLimit,
};
use seatbelt::{RecoveryInfo, ResilienceContext};
use std::hint::black_box;
use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::{Context, Waker};
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tower::retry::budget::TpsBudget;
use tower::{Service as _, ServiceExt};

pub const RETRIES: u32 = 5;
const BASE: Duration = Duration::from_millis(100);
/// backon doubles its wait as an `f32`, which holds this exactly. From 100 ms it would ask for a few
/// nanoseconds more than we do, and tokio would round that up to a millisecond.
const EXACT_BASE: Duration = Duration::from_millis(125);
const MAX: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub enum Failure {
    Busy,
    Other,
}

pub type Outcome = Result<u64, Failure>;

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{self:?}")
    }
}

impl std::error::Error for Failure {}

impl From<resilience::Error> for Failure {
    fn from(_: resilience::Error) -> Self {
        Self::Other
    }
}

fn is_retryable(failure: &Failure) -> bool {
    matches!(failure, Failure::Busy)
}

/// How many of the next attempts fail.
pub static FAILURES: AtomicU32 = AtomicU32::new(0);

#[inline(never)]
fn work(input: u64) -> Outcome {
    match FAILURES.load(Relaxed).checked_sub(1) {
        None => black_box(Ok(input)),
        Some(left) => {
            FAILURES.store(left, Relaxed);
            black_box(Err(Failure::Busy))
        }
    }
}

async fn operation(input: u64) -> Outcome {
    work(input)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Also {
    Nothing,
    /// It retries without limit from call to call, so its failure path can be measured.
    Retries,
    /// Its calls share state, so threads may contend.
    Shares,
}

/// Something to do with each case. It is generic, so that no case pays for a boxed future.
pub trait Measurement {
    fn case<F: Future<Output = Outcome>>(
        &mut self,
        name: &str,
        also: Also,
        call: impl Fn(u64) -> F + Sync,
    );
}

/// The bare call comes first.
pub fn each_case(measurement: &mut impl Measurement) {
    let policy = Policy::new().retries(RETRIES).backoff(Backoff::exponential(BASE, MAX));
    let policy = black_box(policy.jitter(Jitter::Full));
    let budget = TpsBudget::new(MAX, 10, 0.1);
    let consecutive =
        failsafe::failure_policy::consecutive_failures(10, failsafe::backoff::constant(MAX));
    let failsafe = failsafe::Config::new().failure_policy(consecutive).build();
    let clock_runtime = runtime(false);
    let context =
        ResilienceContext::new(clock_runtime.block_on(async { tick::Clock::new_tokio() }));
    let retry = seatbelt::retry::Retry::layer("retry", &context)
        .clone_input()
        .max_retry_attempts(RETRIES)
        .base_delay(BASE)
        .max_delay(MAX)
        .recovery_with(|result: &Outcome, _| match result {
            Err(failure) if is_retryable(failure) => RecoveryInfo::retry(),
            _ => RecoveryInfo::never(),
        });
    let seatbelt = (retry, Execute::new(operation)).into_service();

    measurement.case("bare call", Also::Nothing, operation);
    measurement.case("hand-written loop", Also::Retries, by_hand);
    measurement.case("resilience: headline", Also::Retries, headline);
    measurement
        .case("resilience: run-time policy", Also::Retries, |input| configured(&policy, input));
    measurement.case("tokio-retry", Also::Retries, with_tokio_retry);
    measurement.case("backon", Also::Retries, with_backon::<true>);
    // The timer's work depends on the wait, and only these two wait exactly alike.
    measurement.case("resilience: no jitter", Also::Retries, without_jitter);
    measurement.case("backon: no jitter", Also::Retries, with_backon::<false>);
    measurement.case("tower: retry", Also::Retries, |input| with_tower(None, input));
    measurement.case("seatbelt: retry", Also::Nothing, |input| seatbelt.execute(input));
    measurement.case("resilience: retries, breaker, budget", Also::Shares, guarded);
    measurement.case("resilience: the same, with `?`", Also::Nothing, guarded_block);
    measurement.case("failsafe: breaker", Also::Shares, async |input| {
        failsafe.call(operation(input)).await.or(Err(Failure::Other))
    });
    measurement
        .case("tower: retry, budget", Also::Shares, |input| with_tower(Some(&budget), input));
    let (fixed, adaptive) = (ConcurrencyLimit::new(100), ConcurrencyLimit::adaptive());
    measurement.case("resilience: concurrency", Also::Shares, |input| with_permit(&fixed, input));
    measurement.case("resilience: adaptive", Also::Shares, |input| with_permit(&adaptive, input));
    let permits = tokio::sync::Semaphore::new(100);
    measurement.case("tokio: Semaphore", Also::Shares, |input| with_semaphore(&permits, input));
    measurement.case("resilience: acquire", Also::Shares, async |input| {
        let _permit = fixed.acquire().await;
        operation(input).await
    });
    let permits = std::sync::Arc::new(permits);
    measurement.case("tokio: owned permit", Also::Shares, async |input| {
        let _permit =
            std::sync::Arc::clone(&permits).acquire_owned().await.or(Err(Failure::Other))?;
        operation(input).await
    });
    measurement.case("resilience: failover", Also::Nothing, |input| {
        resilience::failover([input; 2], is_retryable, operation)
    });
    let per_second = NonZero::new(1_000_000_000).unwrap();
    let governor = governor::RateLimiter::direct(governor::Quota::per_second(per_second));
    measurement.case("governor", Also::Shares, |input| with_governor(&governor, input));
    let quota = RateLimit::new(per_second.get(), Duration::from_secs(1)).burst(per_second.get());
    measurement.case("resilience: rate", Also::Shares, |input| with_token(&quota, input));
    let service = Dependency::new("service", DependencyConfig::new());
    measurement.case("resilience: dependency", Also::Shares, |input| on(&service, input));
    let stack = tower_stack(&budget);
    measurement.case("tower: timeout, retry, budget, tower-acc, timeout", Also::Shares, |input| {
        stack.clone().oneshot(input).map_err(|_| Failure::Other)
    });
    measurement.case("resilience: hedge", Also::Nothing, hedged);
    // It cannot be cloned, so callers share it through a lock.
    let hedge = Mutex::new(clock_runtime.block_on(async { tower_hedge() }));
    measurement.case("tower: hedge", Also::Nothing, |input| {
        let mut hedge = hedge.lock().unwrap();
        assert!(hedge.poll_ready(&mut Context::from_waker(Waker::noop())).is_ready());
        hedge.call(input).map_err(|_| Failure::Other)
    });
    measurement.case("resilience: timeout", Also::Nothing, with_timeout);
    measurement.case("tokio::time::timeout", Also::Nothing, with_tokio_timeout);
}

/// With the clock paused, waits take no time. Successes are measured with it running.
pub fn runtime(paused: bool) -> Runtime {
    Builder::new_current_thread().enable_time().start_paused(paused).build().unwrap()
}

/// Makes `count` calls, each of which fails `failures` times and then succeeds.
///
/// Callgrind counts only within this function, which it finds by name.
#[inline(never)]
pub fn drive<F: Future<Output = Outcome>>(
    runtime: &Runtime,
    call: &impl Fn(u64) -> F,
    count: u64,
    failures: u32,
) {
    runtime.block_on(async {
        for input in 0..count {
            if failures > 0 {
                FAILURES.store(failures, Relaxed);
            }
            assert!(black_box(call(black_box(input)).await).is_ok());
        }
    });
}
