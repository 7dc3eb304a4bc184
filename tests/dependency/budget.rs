//! The adaptive budget: in an outage it skips retries, and keeps their waits.

use super::{dependency, outage, work};
use resilience::{Backoff, Dependency, DependencyConfig, Jitter, Verdict, retry};
use resilience_tests::{Fault, Service, millis};

/// All its functions count as one operation, which is down.
async fn in_outage(config: DependencyConfig) -> Dependency {
    let shop = dependency(config.jitter(Jitter::None)).operation("all");
    outage(&shop).await;
    shop
}

/// When the attempts of a call that fails were sent.
async fn arrivals(shop: &Dependency, verdict: Verdict) -> Vec<u64> {
    let service = Service::default();
    let call = retry!(dependency = shop, retry_on = |_| verdict, async { service.down::<()>() });
    assert!(matches!(call.await, Err(Fault::Down(_))));
    service.arrivals()
}

#[tokio::test(start_paused = true)]
async fn in_an_outage_a_call_makes_its_first_and_its_last_attempt() {
    let config = DependencyConfig::new;
    for (config, verdict, expected) in [
        (config(), Verdict::Retry, &[0, 700][..]),
        (config(), Verdict::Busy, &[0, 2800]),
        (config(), Verdict::After(millis(500)), &[0, 500, 1000, 1500]),
        (config().budget(None), Verdict::Retry, &[0, 100, 300, 700]),
        (config().deadline(millis(1000)), Verdict::Retry, &[0, 300, 700]),
        (config().backoff(Backoff::fixed(millis(100))), Verdict::Retry, &[0, 100, 200, 300]),
        (
            config().retries(5).backoff(Backoff::exponential(millis(100), millis(800))),
            Verdict::Retry,
            &[0, 700, 1500, 2300],
        ),
    ] {
        assert_eq!(
            arrivals(&in_outage(config.clone()).await, verdict).await,
            expected,
            "{config:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_hook_hears_of_the_retries_that_are_left_and_a_closure_is_asked_about_each() {
    let (shop, service, mut told) =
        (in_outage(DependencyConfig::new()).await, Service::default(), Vec::new());
    retry!(
        dependency = shop,
        on_retry = |_, event| told.push((event.delay, event.retries_left)),
        async { service.down::<()>() }
    )
    .await
    .unwrap_err();
    assert_eq!(told, [(millis(700), Some(1))]);

    let service = Service::default();
    let call = retry!(
        dependency = shop,
        retries = 9,
        backoff = |n| (n <= 2).then_some(millis(10)),
        async { service.down::<()>() }
    );
    assert_eq!(call.await, Err(Fault::Down(3)));
}

#[tokio::test(start_paused = true)]
async fn one_success_ends_the_outage() {
    let shop = in_outage(DependencyConfig::new()).await;
    work(&shop, &Service::default(), 1).await.unwrap();
    assert_eq!(arrivals(&shop, Verdict::Retry).await, [0, 100, 300, 700]);
}

#[tokio::test(start_paused = true)]
async fn a_response_pays_in_and_an_unrecognized_error_does_not() {
    for (verdict, left) in [(Verdict::Stop, 2), (Verdict::Unrecognized, 0)] {
        let shop = in_outage(DependencyConfig::new()).await;
        assert_eq!(arrivals(&shop, verdict).await, [0]);
        assert_eq!(shop.status().budget_left, Some(left), "{verdict:?}");
    }
}
