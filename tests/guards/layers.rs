//! What a call passes to the calls inside it.

use futures::FutureExt;
use resilience::{resilient, retry, time_left};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::panic::AssertUnwindSafe;
use tokio::time::sleep;

#[resilient(retries = 2, backoff = fixed(1s), on_give_up = |_, event| service.log(event.reason))]
async fn bottom(service: &Service) -> Outcome {
    service.down()
}

#[resilient(retries = 2)]
async fn middle(service: &Service) -> Outcome {
    bottom(service).await
}

#[tokio::test(start_paused = true)]
async fn three_layers_make_27_attempts_or_3_under_single_layer() {
    let service = Service::default();
    assert_eq!(retry!(retries = 2, async { middle(&service).await }).await, Err(Fault::Down(27)));

    let service = Service::default();
    let result = retry!(retries = 2, single_layer, async { middle(&service).await }).await;
    assert_eq!(result, Err(Fault::Down(3)));
    assert_eq!(service.logged(), ["outer_layer"; 3]);
}

#[tokio::test(start_paused = true)]
async fn a_call_with_its_own_key_or_forever_still_retries() {
    let service = Service::default();
    let keyed = retry!(retries = 0, single_layer, async {
        retry!(retries = 2, idempotency_key = _key, async { middle(&service).await }).await
    });
    assert_eq!(keyed.await, Err(Fault::Down(3)));

    let service = Service::default();
    let endless = retry!(retries = 0, single_layer, deadline = 5s, async {
        retry!(retries = forever, backoff = fixed(2s), async { service.down::<()>() }).await
    });
    assert_eq!((endless.await, service.requests()), (Err(Fault::DeadlineExceeded), 3));
}

#[tokio::test(start_paused = true)]
async fn inner_calls_start_no_wait_that_reaches_the_deadline() {
    let service = Service::default();
    let result = retry!(retries = 0, deadline = 2s, async { bottom(&service).await }).await;
    assert_eq!((result, service.clock()), (Err(Fault::Down(2)), 1000));
    assert_eq!(service.logged(), ["out_of_time"]);
}

#[tokio::test(start_paused = true)]
async fn time_left_reads_the_tightest_deadline() {
    #[resilient(retries = 0, deadline = millis(limit))]
    async fn inner(limit: u64) -> Outcome<u128> {
        sleep(millis(100)).await;
        Ok(time_left().unwrap().as_millis())
    }
    let both = retry!(retries = 0, deadline = 1s, async {
        Ok::<_, Fault>([inner(300).await?, inner(5000).await?])
    });
    assert_eq!((both.await, time_left()), (Ok([200, 800]), None));
}

#[tokio::test(start_paused = true)]
async fn limits_reach_no_sibling_and_no_spawned_task_even_after_a_panic() {
    #[resilient(retries = 0, single_layer, deadline = 1min)]
    async fn limited(service: Service) -> Outcome {
        let spawned = tokio::spawn(async move { (time_left(), bottom(&service).await) });
        assert_eq!(spawned.await.unwrap(), (None, Err(Fault::Down(3))));
        std::panic::resume_unwind(Box::new("on purpose"))
    }
    let service = Service::default();
    let sibling = async {
        for _ in 0..2 {
            assert_eq!(time_left(), None);
            assert!(bottom(&service).await.is_err());
        }
    };
    let (panic, ()) =
        tokio::join!(AssertUnwindSafe(limited(Service::default())).catch_unwind(), sibling);
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"on purpose"));
    assert_eq!(service.logged(), ["exhausted"; 2]);
}
