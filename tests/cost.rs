//! Allocations and the sizes of futures. Speed is for the benchmark.

use allocation_counter::measure;
use futures::FutureExt;
use resilience::{
    CircuitBreaker, Dependency, DependencyConfig, Policy, RateLimit, RetryBudget, resilient,
};
use resilience_tests::{Fault, Outcome, millis};
use std::hint::black_box;
use std::pin::pin;
use std::sync::{Arc, LazyLock};
use tokio::runtime::{Builder, Runtime};

static BREAKER: CircuitBreaker = CircuitBreaker::new(u32::MAX, millis(1000));
static BUDGET: RetryBudget = RetryBudget::new(1.0);

/// Holds `SIZE` bytes across an await.
async fn work<const SIZE: usize>(fails: bool) -> Outcome {
    let held = [0_u8; SIZE];
    std::future::ready(()).await;
    black_box(&held);
    if fails { Err(Fault::Down(0)) } else { Ok(()) }
}

#[resilient(retries = 5, backoff = exponential(100ms, 10s), jitter, retry_on = Fault::may_pass)]
async fn headline<const SIZE: usize>(fails: bool) -> Outcome {
    work::<SIZE>(fails).await
}

macro_rules! with_every_guard {
    ($function:item) => {
        #[resilient(retries = 5, timeout = 1s, deadline = 1min, single_layer, breaker = BREAKER, budget = BUDGET)]
        $function
    };
}

with_every_guard! {
    async fn guarded<const SIZE: usize>(fails: bool) -> Outcome {
        work::<SIZE>(fails).await
    }
}

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

/// The allocations of a hundred calls, once the runtime has made its own.
fn allocations(call: impl AsyncFn() -> Outcome, expected: Outcome) -> u64 {
    let runtime = runtime();
    let run = || assert_eq!(runtime.block_on(pin!(call())), expected);
    run();
    measure(|| (0..100).for_each(|_| run())).count_total
}

#[test]
fn a_success_allocates_nothing() {
    #[resilient(policy = policy, on_success = |_| {})]
    async fn configured(policy: &Policy, borrowed: String) -> Outcome {
        work::<0>(!borrowed.is_empty()).await
    }
    assert_eq!(allocations(async || headline::<0>(false).await, Ok(())), 0);
    assert_eq!(allocations(async || guarded::<0>(false).await, Ok(())), 0);
    assert_eq!(allocations(async || configured(&Policy::new(), String::new()).await, Ok(())), 0);
}

#[resilient(retries = 5, hedge = p95)]
async fn hedged<const SIZE: usize>() -> Outcome {
    work::<SIZE>(false).await
}

#[test]
fn a_hedge_that_starts_no_copy_allocates_nothing_and_stores_the_body_once() {
    assert_eq!(allocations(async || hedged::<0>().await, Ok(())), 0);
    let added = size_of_val(&hedged::<4096>()) - size_of_val(&work::<4096>(false));
    assert!(added <= 512, "{added}");
}

#[test]
fn a_free_permit_or_token_allocates_nothing() {
    #[resilient(retries = 5, deadline = 1s, concurrency = 2, rate = quota)]
    async fn fixed(quota: &RateLimit) -> Outcome {
        work::<0>(false).await
    }
    #[resilient(retries = 5, concurrency = adaptive)]
    async fn adaptive() -> Outcome {
        work::<0>(false).await
    }
    let quota = RateLimit::new(1, millis(1)).burst(1000);
    assert_eq!(allocations(async || fixed(&quota).await, Ok(())), 0);
    assert_eq!(allocations(async || adaptive().await, Ok(())), 0);
}

#[test]
#[cfg_attr(
    feature = "integrations",
    ignore = "`metrics` allocates labels; use --no-default-features"
)]
fn a_success_on_a_dependency_allocates_nothing() {
    #[resilient(dependency = shop)]
    async fn call(shop: &Dependency) -> Outcome {
        work::<0>(false).await
    }
    let shop = Dependency::new("shop", DependencyConfig::new());
    assert_eq!(allocations(async || call(&shop).await, Ok(())), 0);
}

#[test]
#[cfg_attr(
    feature = "integrations",
    ignore = "`metrics` allocates labels; use --no-default-features"
)]
fn a_retry_allocates_nothing() {
    assert_eq!(allocations(async || headline::<0>(true).await, Err(Fault::Down(0))), 0);
}

#[test]
fn breakers_and_budgets_do_not_grow_with_traffic() {
    #[resilient(retries = 1, backoff = none, breaker = breaker, budget = 10%)]
    async fn call(breaker: &CircuitBreaker, fails: bool) -> Outcome {
        work::<0>(fails).await
    }
    let breaker = CircuitBreaker::new(3, millis(0)).failure_rate(0.5, 10, millis(60_000));
    let traffic =
        |calls| (0..calls).filter_map(|n| call(&breaker, n % 7 < 4).now_or_never()).count();
    traffic(100);
    assert!(measure(|| assert!(traffic(100_000) > 0)).bytes_max < 1024);
}

#[test]
fn futures_stay_small() {
    let body = size_of_val(&work::<4096>(false));
    let sizes = [
        size_of_val(&headline::<0>(false)),
        size_of_val(&headline::<4096>(false)) - body,
        size_of_val(&guarded::<4096>(false)) - body,
    ];
    assert!(matches!(sizes, [..=152, ..=32, ..=256]), "{sizes:?}");
}

#[test]
fn limits_and_a_dependency_store_the_body_once() {
    #[resilient(retries = 5, deadline = 1s, concurrency = adaptive, rate = 100/s)]
    async fn limited() -> Outcome {
        work::<4096>(false).await
    }
    #[resilient(dependency = shop)]
    async fn dependent(shop: &Dependency) -> Outcome {
        work::<4096>(false).await
    }
    let shop = Dependency::new("shop", DependencyConfig::new());
    let body = size_of_val(&work::<4096>(false));
    let added = [size_of_val(&limited()) - body, size_of_val(&dependent(&shop)) - body];
    assert!(matches!(added, [..=384, ..=640]), "{added:?}");
}

#[test]
fn a_breakers_permit_shares_its_room_with_the_timer() {
    #[resilient(retries = 5, breaker(failures = 5, open_for = 1s), budget = 10%)]
    async fn short(fails: bool) -> Outcome {
        work::<0>(fails).await
    }
    let sizes = [size_of_val(&short(false)), size_of_val(&headline::<0>(false))];
    // The permit also keeps the name of the call.
    assert!(sizes[0] <= sizes[1] + size_of::<&str>(), "{sizes:?}");
}

#[test]
fn a_policy_behind_a_shared_reference_is_not_copied_into_the_future() {
    struct Client {
        policy: Arc<Policy>,
    }
    impl Client {
        #[resilient(policy = self.policy, retries = 1)]
        async fn get(&self) -> Outcome {
            work::<0>(false).await
        }
    }
    static SHARED: LazyLock<Policy> = LazyLock::new(Policy::new);
    #[resilient(policy = SHARED)]
    async fn shared() -> Outcome {
        work::<0>(false).await
    }
    let client = Client { policy: Policy::new().into() };
    let sizes = [size_of_val(&client.get()), size_of_val(&shared())];
    let most = size_of_val(&headline::<0>(false)) + 48;
    assert!(sizes.iter().all(|size| *size <= most), "{sizes:?}");
}

#[test]
fn nesting_never_doubles_a_future() {
    macro_rules! nested {
        () => { work::<4096>(false) };
        ($_layer:tt $($rest:tt)*) => {{
            with_every_guard! {
                async fn layer() -> Outcome {
                    nested!($($rest)*).await
                }
            }
            layer()
        }};
    }
    let added = size_of_val(&nested!(1 2 3 4 5 6 7 8 9 10)) - size_of_val(&nested!());
    assert!(added <= 10 * 256, "{added}");
}
