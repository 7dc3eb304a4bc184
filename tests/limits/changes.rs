//! A rate that changes, is 0, or is absent, and what a cost leaves behind.

use crate::after;
use futures::future::join_all;
use futures::join;
use resilience::{CallContext, Error, RateLimit, Verdict, retry};
use resilience_tests::{Fault, Service, millis};
use std::sync::Arc;

fn per_second(count: u32) -> RateLimit {
    RateLimit::new(count, millis(1000)).burst(count)
}

#[tokio::test(start_paused = true)]
async fn new_numbers_keep_what_was_spent_and_hold_for_those_that_wait() {
    let (quota, service) = (per_second(10), Service::default());
    quota.acquire(8).await;
    for (count, left) in [(10, 2), (20, 12), (0, 0), (10, 2), (5, 0)] {
        quota.reconfigure(per_second(count));
        assert_eq!(quota.available(), left, "{count}");
    }
    join!(
        quota.acquire(5),
        after(200, async { quota.reconfigure(RateLimit::new(40, millis(1000)).burst(5)) })
    );
    assert_eq!(service.clock(), 300);

    after(1000, quota.acquire(50)).await;
    quota.reconfigure(per_second(10));
    assert_eq!(
        quota.try_acquire(1).unwrap_err().retry_after(),
        Some(millis(4100)),
        "the debt stays"
    );
}

#[tokio::test(start_paused = true)]
async fn a_rate_of_zero_refuses_at_once_or_else_waits_for_another() {
    let (quota, ample, service) = (per_second(1), per_second(100), Service::default());
    quota.acquire(1).await;
    let patient = || retry!(retries = 0, rate = quota, async { service.up_after(0) });
    let refusable = async || {
        let call = retry!(retries = 0, rate = [ample, quota], queue_timeout = 1h, async {
            Ok::<_, Error>(())
        });
        (call.await.unwrap_err().retry_after(), service.clock())
    };
    let operator = async {
        after(100, async { quota.reconfigure(per_second(0)) }).await;
        after(9000, async { quota.reconfigure(per_second(1)) }).await;
    };
    let (served, waiting, later, ()) =
        join!(patient(), refusable(), after(5000, refusable()), operator);
    assert_eq!((served, waiting, later), (Ok(()), (None, 100), (None, 5000)));
    assert_eq!((service.arrivals(), ample.available()), (vec![9100], 100));
}

#[tokio::test(start_paused = true)]
async fn an_option_of_a_limit_holds_only_if_it_is_there() {
    for (limit, expected) in [(None, [0, 0, 0]), (Some(Arc::new(per_second(2))), [0, 1000, 2000])] {
        let service = Service::default();
        for _ in 0..2 {
            retry!(retries = 0, rate = [limit, limit.as_deref()], async { service.up_after(0) })
                .await
                .unwrap();
        }
        let costly = limit.as_ref().map(|limit| limit.cost(2));
        let hint = |_: &Fault| Verdict::After(millis(9000));
        retry!(retries = 0, rate = costly, retry_on = hint, async { service.up_after(9) })
            .await
            .unwrap_err();
        assert_eq!(service.arrivals(), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_throttled_attempt_keeps_its_cost_but_no_debt() {
    for (verdict, wait) in [(Verdict::Busy, 100), (Verdict::Retry, 9100)] {
        let quota = per_second(10);
        let oversized =
            retry!(retries = 0, rate = quota.cost(100), retry_on = |_| verdict, async {
                Err::<(), _>(())
            });
        oversized.await.unwrap_err();
        assert_eq!(quota.try_acquire(1).unwrap_err().retry_after(), Some(millis(wait)));
    }
}

#[tokio::test(start_paused = true)]
async fn the_background_gets_a_twentieth_of_the_tokens_whatever_its_costs() {
    for (urgent_cost, background_cost) in [(1, 50), (50, 1)] {
        let (quota, service) = (per_second(100), Service::default());
        let spend = async |cost| {
            let mut spent = 0;
            while service.clock() < 200_000 {
                quota.acquire(cost).await;
                spent += cost;
            }
            spent
        };
        let crowd = async |cost| join_all((0..4).map(|_| spend(cost))).await.iter().sum::<u32>();
        let (urgent, background) = join!(
            crowd(urgent_cost),
            CallContext::new().background().scope(crowd(background_cost))
        );
        let percent = 100 * background / (urgent + background);
        assert!((4..=6).contains(&percent), "{urgent} {background}");
    }
}
