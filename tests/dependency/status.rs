use super::{after, assert_idle, dependency};
use futures::future::join_all;
use resilience::{ConcurrencyLimit, DependencyConfig, RateLimit, retry};
use resilience_tests::{Outcome, millis};
use tokio::time::{sleep, timeout};

#[tokio::test(start_paused = true)]
async fn it_counts_the_attempts_that_run_and_wait_under_limits_of_their_own() {
    let shop = dependency(DependencyConfig::new());
    let (slots, quota) = (ConcurrencyLimit::new(2), RateLimit::new(1, millis(1000)));
    let work = async || {
        sleep(millis(100)).await;
        Outcome::Ok(())
    };
    let by_permit =
        (0..5).map(|_| retry!(dependency = shop, concurrency = slots, async { work().await }));
    let by_token = (0..3).map(|_| retry!(dependency = shop, rate = quota, async { work().await }));
    let calls =
        timeout(millis(70), async { tokio::join!(join_all(by_permit), join_all(by_token)) });
    let (dropped, status) = tokio::join!(calls, after(50, async { shop.status() }));
    assert!(dropped.is_err());
    assert_eq!((status.in_flight, status.waiting), (2 + 1, 3 + 2));
    assert_idle(&shop);
}
