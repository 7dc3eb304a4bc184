use resilience::{Policy, event, resilient};
use resilience_tests::{Fault, Outcome, Service, millis};
use tokio::time::sleep;

#[resilient(
    retries = 1,
    backoff = fixed(1s),
    on_attempt = |event| service.log(format!("attempt {} of {}", event.attempt, event.name)),
    on_success = |event| service.log(format!("success {} in {:?}", event.attempt, event.elapsed)),
    on_failure = |x, event| service.log(format!("{x:?} {} in {:?}", event.attempt, event.elapsed)),
    on_retry = |x, event| service.log(format!("retry {x:?} {} in {:?}", event.attempt, event.delay)),
    on_give_up = |x, event| service.log(format!("{} {x:?} {}", event.reason, event.attempt)),
)]
async fn r#loop(service: &Service, failures: u32) -> Outcome {
    sleep(millis(5)).await;
    service.up_after(failures)
}

#[tokio::test(start_paused = true)]
async fn hooks_fire_in_order() {
    let start =
        ["attempt 1 of loop", "Down(1) 1 in 5ms", "retry Down(1) 1 in 1s", "attempt 2 of loop"];
    let service = Service::default();
    assert!(r#loop(&service, 1).await.is_ok());
    assert_eq!(service.logged(), [&start[..], &["success 2 in 5ms"]].concat());

    let service = Service::default();
    assert!(r#loop(&service, 2).await.is_err());
    assert_eq!(
        service.logged(),
        [&start[..], &["Down(2) 2 in 5ms", "exhausted Down(2) 2"]].concat()
    );
}

#[tokio::test(start_paused = true)]
async fn on_retry_reports_the_real_wait() {
    #[resilient(on_retry = |_, event| told.push(event.delay.as_nanos().div_ceil(1_000_000) as u64))]
    async fn call(service: &Service, told: &mut Vec<u64>) -> Outcome {
        service.down()
    }
    let (service, mut told) = (Service::default(), Vec::new());
    assert!(call(&service, &mut told).await.is_err());
    assert_eq!(told, service.waits());
}

#[tokio::test(start_paused = true)]
#[should_panic(expected = "billing failed 1 time")]
async fn a_hook_may_be_a_path_and_its_panic_passes_through() {
    fn complain(_: &Fault, event: &event::Retry) {
        panic!("{} failed {} time", event.name, event.attempt);
    }
    #[resilient(name = "billing", on_retry = complain)]
    async fn call() -> Outcome {
        Err(Fault::Rejected)
    }
    let _ = call().await;
}

#[tokio::test(start_paused = true)]
async fn hooks_change_self_and_see_the_arguments_as_restored() {
    struct Client(Vec<String>);
    impl Client {
        #[resilient(retries = 1, fresh(path), on_failure = move |_, _| self.0.push(path.clone()))]
        async fn call(&mut self, mut path: String) -> Outcome {
            path.push('!');
            self.0.push(path);
            Err(Fault::Rejected)
        }
    }
    let mut client = Client(Vec::new());
    assert!(client.call("p".into()).await.is_err());
    assert_eq!(client.0, ["p!", "p", "p!", "p"]);
}

#[tokio::test(start_paused = true)]
async fn events_count_the_retries_that_have_not_started() {
    #[resilient(
        policy = policy,
        on_attempt = |event| seen.push(("attempt", event.retries_left)),
        on_failure = |_, event| seen.push(("failure", event.retries_left)),
        on_retry = |_, event| seen.push(("retry", event.retries_left)),
    )]
    async fn call(policy: Policy, seen: &mut Vec<(&str, Option<u32>)>) -> Outcome {
        if seen.len() < 6 { Err(Fault::Down(0)) } else { Ok(()) }
    }
    let mut seen = Vec::new();
    assert!(call(Policy::new().retries(1), &mut seen).await.is_err());
    let expected = [("attempt", 1), ("failure", 1), ("retry", 1), ("attempt", 0), ("failure", 0)];
    assert_eq!(seen, expected.map(|(hook, left)| (hook, Some(left))));

    let mut seen = Vec::new();
    assert!(call(Policy::new().forever(), &mut seen).await.is_ok());
    assert!(seen.len() == 7 && seen.iter().all(|(_, left)| left.is_none()), "{seen:?}");
}
