//! A limit whose store stops working.

use futures::future::join_all;
use resilience::store::{Delivery, Order, Store, StoredRateLimit};
use resilience::{RateLimit, retry};
use resilience_tests::{Fault, millis};
use tokio::time::sleep;

/// Panics at so many orders, and then grants everything.
struct Panics(u32);

impl Store for Panics {
    async fn exchange(&mut self, order: &Order) -> Delivery {
        if self.0 > 0 {
            self.0 -= 1;
            panic!("the store is broken");
        }
        let mut delivery = Delivery::default();
        delivery.granted = order.costs.len();
        delivery
    }
}

fn hundred_an_hour() -> RateLimit {
    RateLimit::new(100, millis(3_600_000)).burst(100)
}

async fn admitted_of_50(quota: &StoredRateLimit) -> usize {
    let call =
        |_| retry!(retries = 0, rate = quota, queue_timeout = 100ms, async { Ok::<_, Fault>(()) });
    join_all((0..50).map(call)).await.iter().flatten().count()
}

#[tokio::test(start_paused = true)]
async fn while_it_panics_the_limit_takes_one_tenth_and_then_rejoins() {
    let (quota, supply) = StoredRateLimit::new(hundred_an_hour(), Panics(3));
    tokio::spawn(supply);
    assert_eq!(admitted_of_50(&quota).await, 10);
    sleep(millis(1000)).await;
    assert_eq!(admitted_of_50(&quota).await, 0);
    sleep(millis(1000)).await;
    admitted_of_50(&quota).await;
    sleep(millis(1000)).await;
    assert_eq!(admitted_of_50(&quota).await, 50);
}

#[tokio::test(start_paused = true)]
async fn callers_go_on_when_its_future_is_dropped() {
    let (quota, supply) = StoredRateLimit::new(hundred_an_hour(), Panics(0));
    let ending = async {
        sleep(millis(50)).await;
        drop(supply);
    };
    assert_eq!(tokio::join!(admitted_of_50(&quota), ending).0, 10);
}

#[tokio::test(start_paused = true)]
async fn new_numbers_while_it_is_away_are_still_taken_at_a_tenth() {
    let (quota, supply) = StoredRateLimit::new(hundred_an_hour(), Panics(0));
    drop(supply);
    quota.to_rate_limit().reconfigure(RateLimit::new(200, millis(3_600_000)).burst(200));
    assert_eq!(admitted_of_50(&quota).await, 20);
}
