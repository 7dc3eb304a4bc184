//! Generated code draws no warning, and allows none.

#![forbid(unused, unreachable_code, unused_results, unused_qualifications, unused_lifetimes)]
#![forbid(trivial_casts, trivial_numeric_casts, let_underscore_drop, elided_lifetimes_in_paths)]
#![forbid(non_snake_case, non_upper_case_globals, non_local_definitions, unreachable_pub)]
#![forbid(clippy::all, clippy::pedantic, clippy::nursery)]
#![forbid(clippy::unwrap_used, clippy::expect_used, clippy::unreachable)]
#![forbid(clippy::allow_attributes, clippy::let_underscore_untyped)]

use resilience::{
    CircuitBreaker, ConcurrencyLimit, Dependency, DependencyConfig, Policy, RateLimit, Retrier,
    RetryBudget, resilient, retry,
};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::time::Duration;
use tokio::task::yield_now;

struct Client {
    service: Service,
    policy: Policy,
    breaker: CircuitBreaker,
    budget: RetryBudget,
    slots: ConcurrencyLimit,
    quota: RateLimit,
    shop: Dependency,
}

impl Client {
    #[resilient(
        policy = self.policy,
        retries = { text.len() },
        backoff = exponential(wait, 10s, factor = 1.5),
        jitter = text.is_empty(),
        retry_on = Fault::may_pass,
        max_elapsed = 1h,
        max_retry_after = wait,
        reset_after = 1min,
        stop_on = std::future::pending::<()>(),
        on_attempt = |_| {},
        on_success = |_| (),
        on_failure = |_, _| self.service.log(n),
        on_retry = |_, event| { self.service.log(event.attempt); },
        on_give_up = |_, _| self.service.log(key),
        on_circuit = |event| self.service.log(event.state),
        before_retry = async |_| { self.touch().await?; },
        fallback = async |fault, _| { yield_now().await; Err(fault) },
        name = "everything",
        fresh(text),
        keep(count),
        attempt = n,
        state(seen = 0_u8),
        idempotency_key = key,
        timeout = 1s,
        deadline = Some(wait * 1000),
        single_layer,
        background,
        breaker = self.breaker,
        when_open = wait,
        dependency = self.shop,
        budget = &self.budget,
        concurrency = self.slots,
        rate = self.quota,
        queue_timeout = wait,
        into_error = |_| Fault::TimedOut,
    )]
    async fn everything(&mut self, mut text: String, mut count: u8, wait: Duration) -> Outcome {
        text.push('!');
        count += seen;
        self.service.log(text + &count.to_string());
        self.touch().await?;
        self.service.down()
    }

    #[resilient(retries = 0, breaker(failures = 1, open_for = 1s), budget = 10%)]
    async fn touch(&mut self) -> Outcome {
        yield_now().await;
        self.policy = Policy::new();
        Ok(())
    }
}

#[resilient]
async fn one_line(service: Service, list: Vec<u8>, custom: Fault, _unused: u8) -> Outcome {
    const LOCAL: u8 = 1;
    yield_now().await;
    service.log(list.into_iter().fold(LOCAL, u8::wrapping_add));
    Err(custom)
}

#[resilient(blocking, backoff = none, attempt = n, retry_if = |done| !done)]
fn plain(text: &str) -> bool {
    text.is_empty() || n > 1
}

#[resilient(retries = 1, concurrency = 2, rate = 100/s, fresh(rest, token), before_retry = async |_| token.push('!'))]
async fn restarted(
    mut rest: &mut [u8],
    mut token: String,
) -> Outcome<Vec<(Vec<(u8, Vec<u8>)>, Vec<(u8, Vec<u8>)>)>> {
    yield_now().await;
    rest = &mut rest[1..];
    rest.fill(token.is_empty().into());
    Err(Fault::Rejected)
}

#[resilient(
    retrier = retrier,
    backoff = |n| millis(n.into()),
    jitter = 20%,
    max_total_delay = 1s,
    cancel_on = std::future::pending::<()>(),
    retry_on = async |fault| { yield_now().await; fault.may_pass() },
)]
async fn by_hand(retrier: &mut Retrier) -> Outcome {
    yield_now().await;
    Err(Fault::Rejected)
}

#[resilient(retries = 1, hedge(after = p95, copies = 2), timeout = 1s, attempt = n, cancel_on = std::future::pending::<()>())]
async fn hedged(text: String, list: Vec<u8>) -> Outcome<(String, usize, u32)> {
    yield_now().await;
    Ok((text, list.len(), n))
}

#[cfg(feature = "integrations")]
#[test]
fn a_stream_under_strict_lints() {
    let items = resilience::retry_stream!(
        retries = 1,
        timeout = 1s,
        state(next = 0),
        on_item = |item| next = item + 1,
        async { Outcome::Ok(futures::stream::iter((next..3).map(Ok))) }
    );
    assert_eq!(futures::executor::block_on_stream(items).count(), 3);
}

// Not `#[tokio::test]`, which allows a lint that is forbidden here.
#[test]
fn every_option_under_strict_lints() -> std::io::Result<()> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_time().start_paused(true).build()?.block_on(call_each());
    Ok(())
}

async fn call_each() {
    let (service, policy) = (Service::default(), Policy::new());
    let (breaker, budget) = (CircuitBreaker::new(9, millis(1)), RetryBudget::new(0.1));
    let (slots, quota) = (ConcurrencyLimit::adaptive(), RateLimit::new(1, millis(1)));
    let shop = Dependency::new("shop", DependencyConfig::new());
    let mut client =
        Client { service: service.clone(), policy, breaker, budget, slots, quota, shop };
    assert_eq!(client.everything("t".into(), 0, millis(9)).await, Err(Fault::Down(2)));
    assert_eq!(retry!(retries = 1, async { service.down::<()>() }).await, Err(Fault::Down(4)));
    assert_eq!(
        retry!(blocking, retries = 0, concurrency = adaptive, { service.down::<()>() }),
        Err(Fault::Down(5))
    );
    assert_eq!(one_line(service, vec![], Fault::Rejected, 0).await, Err(Fault::Rejected));
    assert_eq!(by_hand(&mut Policy::new().start()).await, Err(Fault::Rejected));
    assert_eq!(hedged(String::new(), vec![]).await, Ok((String::new(), 0, 1)));
    assert!(plain("x") && restarted(&mut [1, 2], String::new()).await.is_err());
}
