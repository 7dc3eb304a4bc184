//! A default never defeats a setting that is written.

use super::{after, dependency, work};
use futures::future::join_all;
use resilience::{Backoff, CallContext, DependencyConfig, retry};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::time::Duration;

const MINUTE: u64 = 60_000;

#[tokio::test(start_paused = true)]
async fn a_long_timeout_in_the_config_gets_all_its_retries() {
    let config =
        DependencyConfig::new().timeout(millis(MINUTE)).backoff(Backoff::fixed(millis(1000)));
    let (shop, service) = (dependency(config), Service::default());
    assert_eq!(work(&shop, &service, 2 * MINUTE).await, Err(Fault::TimedOut));
    assert_eq!(service.waits(), [61_000; 3]);
}

#[tokio::test(start_paused = true)]
async fn the_default_timeout_is_a_third_of_a_written_deadline_within_its_bounds() {
    macro_rules! timeout_of {
        ($shop:expr, $($option:tt)*) => {
            retry!(dependency = $shop, $($option)* async { Outcome::Ok(CallContext::current().attempt_time_left()) }).await.unwrap()
        };
    }
    let (usual, config) = (dependency(DependencyConfig::new()), DependencyConfig::new);
    assert_eq!(
        retry!(dependency = usual, async { Outcome::Ok(resilience::time_left()) }).await,
        Ok(None)
    );
    for (deadline, timeout) in [(20_000, 10_000), (3 * MINUTE, MINUTE), (60 * MINUTE, 2 * MINUTE)] {
        let (shop, expected) =
            (dependency(config().deadline(millis(deadline))), Some(millis(timeout)));
        assert_eq!(
            [timeout_of!(shop,), timeout_of!(usual, deadline = millis(deadline),)],
            [expected; 2]
        );
    }
    let written = dependency(config().timeout(millis(7)));
    assert_eq!(timeout_of!(written, deadline = 1h,), Some(millis(7)));
    assert_eq!(timeout_of!(written.clone().with_default_timeout(millis(9)),), Some(millis(7)));
    assert_eq!(timeout_of!(usual.clone().with_default_timeout(millis(9)),), Some(millis(9)));
}

#[tokio::test(start_paused = true)]
async fn the_error_of_a_default_timeout_says_what_changes_it() {
    let hang = std::future::pending::<Result<(), String>>;
    let (usual, written) = (
        dependency(DependencyConfig::new()),
        dependency(DependencyConfig::new().timeout(millis(10_000))),
    );
    let errors = [
        retry!(dependency = usual, async { hang().await }).await,
        retry!(dependency = usual, timeout = 10s, async { hang().await }).await,
        retry!(dependency = written, async { hang().await }).await,
    ];
    assert_eq!(
        errors.map(|error| error.unwrap_err().contains("`timeout` changes")),
        [true, false, false]
    );
}

#[tokio::test(start_paused = true)]
async fn behind_a_written_limit_a_batch_waits_in_order_for_as_long_as_it_takes() {
    for config in
        [DependencyConfig::new().rate(1, millis(1000)), DependencyConfig::new().concurrency(1)]
    {
        let (shop, service) = (dependency(config), Service::default());
        let call = async |_| work(&shop, &service, 1000).await.map(|()| service.clock());
        let ends = join_all((0..1000).map(call)).await;
        assert!(ends.into_iter().eq((1..=1000).map(|second| Ok(second * 1000))));
    }
}

#[tokio::test(start_paused = true)]
async fn behind_a_written_limit_a_growing_crowd_is_refused_after_five_minutes() {
    for config in
        [DependencyConfig::new().rate(1, millis(1000)), DependencyConfig::new().concurrency(1)]
    {
        let (shop, service) = (dependency(config), Service::default());
        let call = async |number: u64| {
            let result = after(number * 500, work(&shop, &service, 1000)).await;
            (result, service.clock() - number * 500)
        };
        let results = join_all((0..4000).map(call)).await;
        let refusals = Vec::from_iter(results.iter().filter(|(result, _)| result.is_err()));
        assert!(refusals.len() > 1000 && refusals.iter().all(|(_, waited)| *waited >= 5 * MINUTE));
        assert!(results.iter().all(|(_, took)| *took < 12 * MINUTE));
    }
}

#[tokio::test(start_paused = true)]
async fn a_deadline_of_nanoseconds_does_not_spin() {
    let shop = dependency(DependencyConfig::new().concurrency_between(1, 1));
    let service = Service::default();
    for nanoseconds in [1, 14] {
        let call = retry!(dependency = shop, deadline = Duration::from_nanos(nanoseconds), async {
            service.up_after(0)
        });
        assert_eq!(
            tokio::join!(biased; work(&shop, &service, 10), call),
            (Ok(()), Err(Fault::Limited))
        );
    }
}

#[tokio::test(start_paused = true)]
async fn forever_obeys_enclosing_calls_once_it_has_a_time_limit() {
    for context in [CallContext::new().single_layer(), CallContext::new().deadline(millis(1))] {
        let service = Service::default();
        macro_rules! attempts {
            ($($option:tt)*) => {{
                let before = service.requests();
                let call = retry!(retries = forever, backoff = fixed(1s), $($option)* async { service.up_after(before + 2) });
                (context.scope(call).await.is_ok(), service.requests() - before)
            }};
        }
        assert_eq!(
            [attempts!(max_elapsed = 1h,), attempts!(deadline = 1h,), attempts!()],
            [(false, 1), (false, 1), (true, 3)]
        );
    }
}
