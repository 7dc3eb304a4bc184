use resilience::testing::{Harness, Report};
use resilience::{Reason, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, sendable};
use std::time::Duration;

#[resilient(retries = 5, backoff = exponential(1h, 100h), jitter, idempotency_key = key)]
async fn call(service: &Service) -> Outcome {
    service.log(key);
    service.down()
}

fn delays(report: &Report) -> Vec<Duration> {
    report.retries.iter().map(|retry| retry.delay).collect()
}

#[tokio::test(start_paused = true)]
async fn it_skips_waits_caps_retries_and_reports() {
    let service = Service::default();
    let harness = Harness::new().skip_waits().max_retries(2);
    let (result, report) = sendable(harness.run(call(&service))).await;
    assert_eq!((result, service.clock()), (Err(Fault::Down(3)), 0));
    assert!(
        report
            .retries
            .iter()
            .map(|retry| (retry.name, retry.attempt))
            .eq([("call", 1), ("call", 2)])
    );
    assert!(report.give_ups.iter().map(|event| event.reason).eq([Reason::Exhausted]));
}

#[tokio::test(start_paused = true)]
async fn a_seed_repeats_the_jitter_but_not_the_key() {
    let services = [(); 3].map(|()| Service::default());
    let run = async |seed, service| delays(&Harness::new().seed(seed).run(call(service)).await.1);
    let (first, again, other) =
        tokio::join!(run(1, &services[0]), run(1, &services[1]), run(2, &services[2]));
    assert!(first == again && first != other);
    assert_ne!(services[0].logged()[0], services[1].logged()[0]);
}

#[tokio::test(start_paused = true)]
async fn it_reaches_only_its_own_future() {
    let (inside, outside) = (Service::default(), Service::default());
    let harness = Harness::new().skip_waits().max_retries(1);
    let ((_, report), result) = tokio::join!(harness.run(call(&inside)), call(&outside));
    assert_eq!((report.retries.len(), result), (1, Err(Fault::Down(6))));
    assert!(outside.waits().iter().all(|wait| *wait > 0));
}

#[test]
fn skipped_waits_count_against_max_elapsed() {
    let forever = || {
        retry!(blocking, retries = forever, backoff = fixed(1h), max_elapsed = 3.5h, {
            Err::<(), _>(())
        })
    };
    let (_, report) = Harness::new().skip_waits().run_blocking(forever);
    assert_eq!((report.retries.len(), report.give_ups[0].reason), (3, Reason::OutOfTime));
}
