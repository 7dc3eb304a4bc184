//! `Retrier`, by hand and shared between calls.

use resilience::{Backoff, Policy, Reason, Retrier, Verdict, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis, sendable};
use tokio::time::sleep;

const POLICY: Policy = Policy::new().retries(3).backoff(Backoff::linear(millis(100), millis(900)));

#[tokio::test(start_paused = true)]
async fn it_decides_as_a_call_does() {
    let mut retrier = POLICY.start();
    assert_eq!(retrier.decide(Verdict::Stop), Err(Reason::NotRetryable));
    assert_eq!(retrier.decide(Verdict::After(millis(61_000))), Err(Reason::RetryAfterTooLong));
    assert_eq!((retrier.decide(Verdict::Retry), retrier.retries()), (Ok(millis(100)), 1));
    retrier.charge(1);
    assert_eq!((retrier.decide(Verdict::Retry), retrier.retries()), (Ok(millis(200)), 3));
    assert_eq!(retrier.decide(Verdict::Retry), Err(Reason::Exhausted));
    retrier.charge(u32::MAX);
    retrier.reset();
    assert_eq!((retrier.decide(Verdict::Retry), retrier.retries()), (Ok(millis(100)), 1));
}

#[tokio::test(start_paused = true)]
async fn it_keeps_time() {
    let mut retrier = POLICY.max_elapsed(millis(2000)).reset_after(millis(500)).start();
    assert_eq!(retrier.decide(Verdict::Retry), Ok(millis(100)));
    sleep(millis(100 + 499)).await;
    assert_eq!(retrier.decide(Verdict::Retry), Ok(millis(200)));
    sleep(millis(200 + 500)).await;
    assert_eq!(retrier.decide(Verdict::Retry), Ok(millis(100)));
    sleep(millis(650)).await;
    assert_eq!(retrier.decide(Verdict::Progress), Err(Reason::OutOfTime));
}

struct Upload {
    retrier: Retrier,
}

impl Upload {
    #[resilient(retrier = &mut self.retrier, timeout = 1s)]
    async fn part(&mut self, service: &Service, failures: u32) -> Outcome {
        service.up_after(failures)
    }
}

#[tokio::test(start_paused = true)]
async fn calls_share_its_count_and_backoff() {
    let (service, mut upload) = (Service::default(), Upload { retrier: POLICY.start() });
    assert_eq!(sendable(upload.part(&service, 2)).await, Ok(()));
    assert_eq!(upload.part(&service, 9).await, Err(Fault::Down(5)));
    assert_eq!(upload.part(&service, 9).await, Err(Fault::Down(6)));
    assert_eq!((service.waits(), upload.retrier.retries()), (vec![100, 200, 0, 300, 0], 3));
}

#[tokio::test(start_paused = true)]
async fn calls_share_its_clock_and_its_sum_of_waits() {
    #[resilient(retrier = retrier)]
    async fn call(retrier: &mut Retrier, service: &Service, failures: u32) -> Outcome {
        service.up_after(failures)
    }
    for policy in [POLICY.max_elapsed(millis(500)), POLICY.max_total_delay(millis(500))] {
        let (service, mut retrier) = (Service::default(), policy.start());
        assert_eq!(call(&mut retrier, &service, 2).await, Ok(()));
        assert_eq!(call(&mut retrier, &service, 9).await, Err(Fault::Down(4)));
    }
}

#[test]
fn a_blocking_call_counts_what_its_body_charges() {
    let (service, mut retrier) =
        (Service::default(), Policy::new().retries(5).backoff(Backoff::none()).start());
    let result = retry!(blocking, retrier = &mut retrier, {
        retrier.charge(2);
        service.down::<()>()
    });
    assert_eq!(result, Err(Fault::Down(2)));
}

#[tokio::test(start_paused = true)]
async fn an_expression_that_makes_a_new_one_each_time_serves_one_call() {
    let mut kept = POLICY.start();
    kept.charge(1);
    let (copy, in_pair) = (|| kept.clone(), || (POLICY.max_elapsed(millis(250)).start(), ()));
    let service = Service::default();
    assert_eq!(retry!(retrier = copy(), async { service.down::<()>() }).await, Err(Fault::Down(3)));
    let service = Service::default();
    let result = retry!(retrier = &mut in_pair().0, async { service.down::<()>() }).await;
    assert_eq!((result, kept.retries()), (Err(Fault::Down(2)), 1));
}

#[tokio::test(start_paused = true)]
async fn one_that_a_method_or_a_lock_hands_out_is_shared() {
    let (shared, service) = (std::sync::Mutex::new(POLICY.start()), Service::default());
    let result = retry!(retrier = shared.lock().unwrap(), async { service.up_after(2) }).await;
    assert_eq!((result, shared.lock().unwrap().retries()), (Ok(()), 2));
}
