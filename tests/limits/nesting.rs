//! An attempt shares its permit with the calls inside it.

use crate::{after, assert_idle, with_permit};
use futures::future::{LocalBoxFuture, join_all};
use futures::{FutureExt, join, poll};
use resilience::{ConcurrencyLimit, resilient};
use resilience_tests::{Outcome, Service};

#[resilient(retries = 0, concurrency = slots)]
async fn around<T>(slots: &ConcurrencyLimit, inner: &impl AsyncFn() -> T) -> Outcome<T> {
    Ok(inner().await)
}

#[tokio::test(start_paused = true)]
async fn nesting_at_any_depth_needs_one_permit() {
    fn descend<'a>(slots: &'a ConcurrencyLimit, depth: u32) -> LocalBoxFuture<'a, usize> {
        let inner = async move || match depth {
            0 => after(1, async { slots.in_flight() }).await,
            _ => descend(slots, depth - 1).await,
        };
        async move { around(slots, &inner).await.unwrap() }.boxed_local()
    }
    let slots = ConcurrencyLimit::new(2);
    assert_eq!(descend(&slots, 5).await, 1);
    assert_eq!(join_all((0..4).map(|_| descend(&slots, 5))).await.len(), 4);
    assert_idle(&slots);
}

#[tokio::test(start_paused = true)]
async fn siblings_take_the_shared_permit_or_a_free_one() {
    for (limit, arrivals) in [(1, [0, 10, 20, 30]), (2, [0, 0, 10, 10]), (4, [0; 4])] {
        let (slots, service) = (ConcurrencyLimit::new(limit), Service::default());
        let fan_out = async || join_all((0..4).map(|_| with_permit(&slots, &service, 10))).await;
        around(&slots, &fan_out).await.unwrap();
        assert_eq!(service.arrivals(), arrivals);
        assert_idle(&slots);
    }
}

#[tokio::test(start_paused = true)]
async fn a_permit_is_shared_through_another_limit_and_not_with_a_neighbour() {
    let (slots, other, service) =
        (ConcurrencyLimit::new(1), ConcurrencyLimit::new(1), Service::default());
    let innermost = async || after(5, with_permit(&slots, &service, 10)).await;
    let middle = async || around(&other, &innermost).await;
    let _ = join!(around(&slots, &middle), with_permit(&slots, &service, 10));
    assert_eq!(service.arrivals(), [5, 15]);
}

#[tokio::test(start_paused = true)]
async fn nested_calls_that_outlive_the_outer_attempt_stay_counted() {
    let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
    let start_two = async || {
        let mut calls = [(); 2].map(|()| Box::pin(with_permit(&slots, &service, 10)));
        assert!(poll!(&mut calls[0]).is_pending() && poll!(&mut calls[1]).is_pending());
        calls
    };
    let escaped = around(&slots, &start_two).await.unwrap();
    assert_eq!((slots.in_flight(), slots.waiting()), (1, 1));
    let _ = join!(with_permit(&slots, &service, 10), join_all(escaped));
    assert_eq!(service.arrivals(), [0, 10, 20]);
    assert_idle(&slots);
}

#[test]
fn blocking_calls_nest_too() {
    #[resilient(blocking, retries = 0, concurrency = 1, queue_timeout = 0ms)]
    fn descend(depth: u32) -> Outcome {
        if depth == 0 { Ok(()) } else { descend(depth - 1) }
    }
    assert_eq!(descend(3), Ok(()));
}
