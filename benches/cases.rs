//! One operation, called through each library: 5 retries, exponential from 100 ms to 10 s, jitter.

use backon::{ExponentialBuilder, Retryable};
use failsafe::futures::CircuitBreaker as _;
use layered::{Execute, Service as _, Stack};
use resilience::{
    Backoff, CircuitBreaker, ConcurrencyLimit, Dependency, DependencyConfig, Jitter, Policy,
    RateLimit, RetryBudget, resilient,
};
use seatbelt::{RecoveryInfo, ResilienceContext};
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio_retry::strategy::{ExponentialBackoff, jitter};
use tower::ServiceExt;
use tower::retry::budget::{Budget, TpsBudget};

pub const RETRIES: u32 = 5;
const BASE: Duration = Duration::from_millis(100);
const MAX: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub enum Failure {
    Busy,
    Other,
}

pub type Outcome = Result<u64, Failure>;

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

async fn by_hand(input: u64) -> Outcome {
    let mut retries = 0;
    loop {
        match operation(input).await {
            Err(failure) if is_retryable(&failure) && retries < RETRIES => {}
            result => return result,
        }
        tokio::time::sleep(jitter((BASE * (1 << retries)).min(MAX))).await;
        retries += 1;
    }
}

#[resilient(retries = 5, backoff = exponential(100ms, 10s), jitter, retry_on = is_retryable)]
pub async fn headline(input: u64) -> Outcome {
    operation(input).await
}

#[resilient(retries = 5, backoff = exponential(100ms, 10s), retry_on = is_retryable)]
async fn without_jitter(input: u64) -> Outcome {
    operation(input).await
}

#[resilient(policy = policy, retry_on = is_retryable)]
async fn configured(policy: &Policy, input: u64) -> Outcome {
    operation(input).await
}

static BREAKER: CircuitBreaker = CircuitBreaker::new(10, MAX);
static BUDGET: RetryBudget = RetryBudget::new(0.1);

#[resilient(retries = 5, retry_on = is_retryable, breaker = BREAKER, budget = BUDGET)]
async fn guarded(input: u64) -> Outcome {
    operation(input).await
}

/// The `?` makes the body run in a block of its own, as most bodies do.
#[resilient(retries = 5, retry_on = is_retryable, breaker = BREAKER, budget = BUDGET)]
async fn guarded_block(input: u64) -> Outcome {
    Ok(operation(input).await? + 1)
}

#[resilient(retries = 0, timeout = 5s)]
async fn with_timeout(input: u64) -> Outcome {
    operation(input).await
}

#[resilient(retries = 0, concurrency = slots)]
async fn in_place(slots: &ConcurrencyLimit, input: u64) -> Outcome {
    operation(input).await
}

#[resilient(retries = 0, rate = quota)]
async fn in_turn(quota: &RateLimit, input: u64) -> Outcome {
    operation(input).await
}

#[resilient(dependency = service, retry_on = is_retryable)]
async fn on(service: &Dependency, input: u64) -> Outcome {
    operation(input).await
}

async fn with_tokio_timeout(input: u64) -> Outcome {
    tokio::time::timeout(TIMEOUT, operation(input)).await.unwrap_or(Err(Failure::Other))
}

async fn with_tokio_retry(input: u64) -> Outcome {
    let waits = ExponentialBackoff::from_millis(2).factor(50).max_delay(MAX).map(jitter);
    tokio_retry::RetryIf::start(waits.take(RETRIES as usize), || operation(input), is_retryable)
        .await
}

async fn with_backon<const JITTER: bool>(input: u64) -> Outcome {
    let waits = ExponentialBuilder::new().with_min_delay(BASE).with_max_delay(MAX);
    let waits = if JITTER { waits.with_jitter() } else { waits };
    (|| operation(input)).retry(waits.with_max_times(RETRIES as usize)).when(is_retryable).await
}

#[derive(Clone)]
struct TowerPolicy<'a> {
    retries: u32,
    budget: Option<&'a TpsBudget>,
}

impl tower::retry::Policy<u64, u64, Failure> for TowerPolicy<'_> {
    type Future = tokio::time::Sleep;

    fn retry(&mut self, _: &mut u64, result: &mut Outcome) -> Option<Self::Future> {
        let Err(failure) = result else {
            self.budget.inspect(|budget| budget.deposit());
            return None;
        };
        let wait = (BASE * (1 << self.retries)).min(MAX);
        self.retries += 1;
        let may_retry = is_retryable(failure) && self.retries <= RETRIES;
        (may_retry && self.budget.is_none_or(Budget::withdraw))
            .then(|| tokio::time::sleep(jitter(wait)))
    }

    fn clone_request(&mut self, input: &u64) -> Option<u64> {
        Some(*input)
    }
}

async fn with_tower(budget: Option<&TpsBudget>, input: u64) -> Outcome {
    let policy = TowerPolicy { retries: 0, budget };
    tower::retry::Retry::new(policy, tower::service_fn(operation)).oneshot(input).await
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
    measurement.case("resilience: concurrency", Also::Shares, |input| in_place(&fixed, input));
    measurement.case("resilience: adaptive", Also::Shares, |input| in_place(&adaptive, input));
    let quota = RateLimit::new(u32::MAX, Duration::from_secs(1)).burst(u32::MAX);
    measurement.case("resilience: rate", Also::Shares, |input| in_turn(&quota, input));
    let service = Dependency::new("service", DependencyConfig::new());
    measurement.case("resilience: dependency", Also::Shares, |input| on(&service, input));
    measurement.case("resilience: timeout", Also::Nothing, with_timeout);
    measurement.case("tokio::time::timeout", Also::Nothing, with_tokio_timeout);
}

/// With the clock paused, waits take no time. Successes are measured with it running.
pub fn runtime(paused: bool) -> Runtime {
    Builder::new_current_thread().enable_time().start_paused(paused).build().unwrap()
}

/// Makes `count` calls, each of which fails `failures` times and then succeeds.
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
