//! A quota that nobody has written down.

use super::{after, assert_idle, dependency};
use futures::future::join_all;
use futures::{StreamExt, stream};
use resilience::{CircuitState, Dependency, DependencyConfig, Verdict, WhenOpen, retry};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::cell::Cell;

/// It serves 20 requests in each second.
#[derive(Default)]
struct Metered {
    service: Service,
    /// The second, and the requests in it.
    used: Cell<(u64, u32)>,
    is_shut: Cell<bool>,
}

impl Metered {
    async fn call(&self, shop: &Dependency, verdict: Verdict) -> Outcome {
        retry!(dependency = shop, retry_on = |_| verdict, async {
            self.service.arrive();
            let (now, (second, used)) = (self.service.clock() / 1000, self.used.get());
            self.used.set((now, if second == now { used + 1 } else { 1 }));
            let is_served = self.used.get().1 <= 20 && !self.is_shut.get();
            after(if is_served { 50 } else { 5 }, async {
                is_served.then_some(()).ok_or(Fault::Rejected)
            })
            .await
        })
        .await
    }

    /// Gives the failures.
    async fn batch(&self, shop: &Dependency, verdict: Verdict) -> Vec<Fault> {
        let results = stream::iter(0..2000).map(|_| self.call(shop, verdict)).buffer_unordered(200);
        results.filter_map(async |result| result.err()).collect().await
    }
}

const HINT: Verdict = Verdict::After(millis(1000));

#[tokio::test(start_paused = true)]
async fn a_batch_gets_through_at_the_quota_unless_that_is_turned_off() {
    for verdict in [Verdict::Busy, HINT] {
        let (shop, metered) = (dependency(DependencyConfig::new()), Metered::default());
        let (failures, status) =
            tokio::join!(metered.batch(&shop, verdict), after(30_000, async { shop.status() }));
        assert!(
            failures.len() < 150 && metered.service.clock() < 130_000,
            "{} {}",
            failures.len(),
            metered.service.clock()
        );
        assert!(status.circuit == CircuitState::Closed && status.waiting > 100, "{status:?}");
        assert_idle(&shop);

        let off = dependency(DependencyConfig::new().share_retry_after(false));
        assert!(Metered::default().batch(&off, verdict).await.len() > 1000);
    }
}

#[tokio::test(start_paused = true)]
async fn a_crowd_is_not_held() {
    let (shop, metered) = (dependency(DependencyConfig::new()), Metered::default());
    let call = async |number: u64| {
        let _ = after(number * 10, metered.call(&shop, HINT)).await;
        metered.service.clock() - number * 10
    };
    let times = join_all((0..3000).map(call)).await;
    // Three hints, and the jitter on top of them.
    assert!(times[1000..].iter().all(|took| *took < 3800), "{:?}", times.iter().max());
}

#[tokio::test(start_paused = true)]
async fn throttling_that_outlasts_every_window_ends_the_hold() {
    let (shop, metered) = (dependency(DependencyConfig::new()), Metered::default());
    tokio::join!(metered.batch(&shop, HINT), after(20_000, async { metered.is_shut.set(true) }));
    assert!(metered.service.clock() < 70_000, "{}", metered.service.clock());
}

#[tokio::test(start_paused = true)]
async fn a_caller_that_gives_up_is_refused_in_place_of_held() {
    let (shop, metered) =
        (dependency(DependencyConfig::new().when_open(WhenOpen::GiveUp)), Metered::default());
    let (failures, status) =
        tokio::join!(metered.batch(&shop, HINT), after(2500, async { shop.status() }));
    assert!(failures.contains(&Fault::CircuitOpen) && status.waiting == 0, "{status:?}");
}
