//! Permits and tokens that are taken without a call.

use crate::after;
use futures::join;
use resilience::{CallContext, ConcurrencyLimit, RateLimit, retry};
use resilience_tests::{Service, millis};
use tokio::time::timeout;

#[tokio::test(start_paused = true)]
async fn a_permit_shares_the_queue_with_calls_and_can_go_into_a_task() {
    let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
    let hold = async || {
        let permit = slots.acquire().await;
        service.log(format_args!("permit at {}", service.clock()));
        tokio::spawn(after(100, async move { drop(permit) }));
    };
    let call = retry!(retries = 0, concurrency = slots, async {
        service.log(format_args!("call at {}", service.clock()));
        after(100, async { Ok::<_, ()>(()) }).await
    });
    let impatient = timeout(millis(50), slots.acquire());
    let (_, impatient, ..) = join!(hold(), impatient, call, hold());
    assert!(impatient.is_err());
    assert_eq!(service.logged(), ["permit at 0", "call at 100", "permit at 200"]);
    assert_eq!(slots.try_acquire().unwrap_err().retry_after(), None);
    assert_eq!(after(101, async { (slots.in_flight(), slots.waiting()) }).await, (0, 0));
}

#[tokio::test(start_paused = true)]
async fn inside_an_attempt_on_the_same_limit_it_does_not_deadlock() {
    let slots = ConcurrencyLimit::new(1);
    let permit =
        retry!(retries = 0, concurrency = slots, async { Ok::<_, ()>(slots.acquire().await) })
            .await;
    assert_eq!(slots.in_flight(), 1);
    drop(permit);
    assert_eq!(slots.in_flight(), 0);
}

#[tokio::test(start_paused = true)]
async fn tokens_are_taken_in_turn_and_a_refusal_counts_those_in_front() {
    let (quota, service) = (RateLimit::new(10, millis(1000)).burst(10), Service::default());
    assert_eq!((quota.available(), quota.try_acquire(8), quota.available()), (10, Ok(()), 2));
    let waiter = async {
        quota.acquire(5).await;
        service.clock()
    };
    let (served_at, refusal) = join!(waiter, async { quota.try_acquire(2).unwrap_err() });
    assert_eq!((served_at, refusal.retry_after()), (300, Some(millis(500))));
    assert_eq!(after(200, async { quota.try_acquire(2) }).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn an_urgent_caller_that_the_limit_can_pay_passes_the_background() {
    let quota = RateLimit::new(10, millis(1000)).burst(100);
    quota.acquire(60).await;
    let mut batch = std::pin::pin!(CallContext::new().background().scope(quota.acquire(100)));
    assert!(futures::poll!(&mut batch).is_pending());
    assert_eq!((0..50).filter(|_| quota.try_acquire(1).is_ok()).count(), 40);
}
