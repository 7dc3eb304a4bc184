//! Permits: who gets one, for how long, and who is refused.

use crate::{after, assert_idle, with_permit, work};
use futures::future::join_all;
use futures::{join, poll};
use resilience::{CircuitBreaker, ConcurrencyLimit, Error, Reason, Verdict, resilient, transient};
use resilience_tests::{Fault, Outcome, Service, millis, sendable};
use std::io;

#[tokio::test(start_paused = true)]
async fn only_so_many_run_and_without_a_deadline_none_is_refused() {
    // `u8` has no conversion from `resilience::Error`.
    #[resilient(retries = 0, concurrency = 2)]
    async fn call(service: &Service, number: u8) -> Result<(), u8> {
        service.log(number);
        work(service, 3_600_000).await.or(Err(number))
    }
    let service = Service::default();
    let results = join_all((0..5).map(|number| sendable(call(&service, number)))).await;
    assert_eq!(results, [Ok(()); 5]);
    assert_eq!(service.waits(), [0, 3_600_000, 0, 3_600_000]);
    assert_eq!(service.logged(), ["0", "1", "2", "3", "4"]);
}

#[tokio::test(start_paused = true)]
async fn a_permit_is_free_during_the_predicate_and_the_backoff() {
    #[resilient(
        retries = 1, backoff = fixed(100ms), concurrency = slots,
        retry_on = |_| { service.log(slots.in_flight()); true },
    )]
    async fn flaky(slots: &ConcurrencyLimit, service: &Service) -> Outcome {
        service.up_after(1)
    }
    let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
    let results = join!(flaky(&slots, &service), after(10, with_permit(&slots, &service, 200)));
    assert_eq!((results, service.logged()), ((Ok(()), Ok(())), vec!["0".to_owned()]));
    assert_eq!(service.arrivals(), [0, 10, 210], "the retry waits for a permit too");
}

#[tokio::test(start_paused = true)]
async fn a_waiter_dropped_anywhere_gives_back_what_it_took() {
    for (dropped, is_granted) in [(0, false), (1, false), (2, false), (0, true)] {
        let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
        let mut holder = Box::pin(with_permit(&slots, &service, 10));
        let mut waiters = Vec::from([(); 3].map(|()| Box::pin(with_permit(&slots, &service, 10))));
        for call in [&mut holder].into_iter().chain(&mut waiters) {
            assert!(poll!(call).is_pending());
        }
        assert_eq!((slots.in_flight(), slots.waiting()), (1, 3));
        if is_granted {
            holder.await.unwrap();
            drop(waiters.remove(dropped));
        } else {
            drop(waiters.remove(dropped));
            holder.await.unwrap();
        }
        join_all(waiters).await;
        assert_eq!(service.arrivals(), [0, 10, 20], "{dropped} {is_granted}");
        assert_idle(&slots);
    }
}

#[tokio::test(start_paused = true)]
async fn queue_timeout_refuses_and_the_refusal_is_not_retried() {
    #[resilient(
        retries = 5, concurrency = slots, queue_timeout = millis(patience),
        on_attempt = |_| service.log("attempt"), on_give_up = |_, event| service.log(event.reason),
    )]
    async fn call(slots: &ConcurrencyLimit, service: &Service, patience: u64) -> Result<(), Error> {
        Ok(())
    }
    for patience in [0, 30] {
        let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
        let refused =
            async { (call(&slots, &service, patience).await.unwrap_err(), service.clock()) };
        let (_, (error, at)) = join!(with_permit(&slots, &service, 100), refused);
        assert!(
            matches!(error, Error::Limited { name: "call", attempts: 0, waited, .. } if waited == millis(patience))
        );
        assert_eq!((at, service.logged()), (patience, vec![Reason::Limited.to_string()]));
        assert_eq!(transient(&error), Verdict::Stop);
        assert_eq!(io::Error::from(error).kind(), io::ErrorKind::Other);
        assert_eq!(call(&slots, &service, patience).await, Ok(()));
    }
}

#[resilient(retries = 0, concurrency = slots, timeout = 500ms, deadline = 1s)]
async fn hurried(slots: &ConcurrencyLimit, service: &Service, time: u64) -> Outcome {
    work(service, time).await
}

#[tokio::test(start_paused = true)]
async fn time_in_the_queue_counts_against_the_deadline_and_not_the_timeout() {
    let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
    let results = join!(with_permit(&slots, &service, 600), hurried(&slots, &service, 300));
    assert_eq!(results, (Ok(()), Ok(())));

    let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
    let refused = async { (hurried(&slots, &service, 1).await, service.clock()) };
    assert_eq!(join!(with_permit(&slots, &service, 2000), refused).1, (Err(Fault::Limited), 950));
}

#[tokio::test(start_paused = true)]
async fn a_caller_with_less_time_than_attempts_take_is_not_sent() {
    let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
    let results = join_all((0..4).map(|_| hurried(&slots, &service, 400))).await;
    assert_eq!(results, [Ok(()), Ok(()), Err(Fault::Limited), Err(Fault::Limited)]);
    assert_eq!(service.requests(), 2);
    assert_idle(&slots);
}

#[tokio::test(start_paused = true)]
async fn an_enclosing_deadline_refuses_only_a_call_that_can_make_the_error() {
    #[resilient(retries = 0, deadline = 200ms)]
    async fn within(inner: &impl AsyncFn() -> Outcome) -> Outcome {
        inner().await
    }
    let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
    let (can, cannot) = (
        async || hurried(&slots, &service, 1).await,
        async || with_permit(&slots, &service, 1).await,
    );
    let results = join!(with_permit(&slots, &service, 200), within(&can), within(&cannot));
    assert_eq!(results, (Ok(()), Err(Fault::Limited), Err(Fault::DeadlineExceeded)));
    assert_eq!(service.requests(), 1, "a permit that comes at the deadline is not used");
    assert_idle(&slots);
}

#[tokio::test(start_paused = true)]
async fn the_breaker_is_asked_before_and_after_the_wait_and_hears_of_no_refusal() {
    #[resilient(retries = 0, concurrency = slots, breaker = breaker, queue_timeout = 50ms)]
    async fn call(slots: &ConcurrencyLimit, breaker: &CircuitBreaker) -> Outcome {
        Ok(())
    }
    let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
    let breaker = CircuitBreaker::new(1, millis(1000));
    let results = join!(
        with_permit(&slots, &service, 100),
        call(&slots, &breaker),
        after(60, call(&slots, &breaker)),
        after(70, async {
            breaker.force_open();
            (call(&slots, &breaker).await, service.clock())
        }),
    );
    assert_eq!(
        results,
        (Ok(()), Err(Fault::Limited), Err(Fault::CircuitOpen), (Err(Fault::CircuitOpen), 70))
    );
    assert_idle(&slots);
}

#[tokio::test(start_paused = true)]
async fn a_limit_may_live_in_a_unique_self() {
    struct Client {
        slots: ConcurrencyLimit,
    }
    impl Client {
        #[resilient(retries = 0, concurrency = self.slots)]
        async fn replace_limit(&mut self) -> Outcome<ConcurrencyLimit> {
            Ok(std::mem::replace(&mut self.slots, ConcurrencyLimit::new(5)))
        }
    }
    let mut client = Client { slots: ConcurrencyLimit::new(1) };
    assert_idle(&client.replace_limit().await.unwrap());
    assert_idle(&client.slots);
}

#[test]
fn settings_out_of_range_are_clamped() {
    let limits = [
        ConcurrencyLimit::new(0),
        ConcurrencyLimit::new(50).between(2, 10),
        ConcurrencyLimit::adaptive().between(0, 0),
        ConcurrencyLimit::adaptive().between(90, 30),
        ConcurrencyLimit::adaptive(),
    ];
    assert_eq!(limits.map(|limit| limit.limit()), [1, 10, 1, 30, 20]);
}
