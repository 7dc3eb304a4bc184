use resilience::{Reason, event::GiveUp, resilient};
use resilience_tests::{Fault, Outcome, Service, millis, sendable};

#[tokio::test(start_paused = true)]
async fn a_fallback_owns_the_failure_and_follows_on_give_up() {
    #[resilient(
        retries = 1,
        retry_on = Fault::may_pass,
        on_give_up = |_, _| service.log("gave up"),
        fallback = |fault, event| {
            service.log("fell back");
            if event.reason == Reason::NotRetryable {
                return Err(fault);
            }
            Ok(cached)
        },
    )]
    async fn call(service: &Service, reply: Outcome<String>, cached: String) -> Outcome<String> {
        reply
    }
    let service = Service::default();
    assert_eq!(call(&service, Ok("new".into()), "old".into()).await.unwrap(), "new");
    assert!(service.logged().is_empty());
    assert_eq!(call(&service, Err(Fault::Down(0)), "old".into()).await.unwrap(), "old");
    assert_eq!(service.logged(), ["gave up", "fell back"]);
    assert_eq!(call(&service, Err(Fault::Rejected), "old".into()).await, Err(Fault::Rejected));
}

#[tokio::test(start_paused = true)]
async fn an_async_fallback_runs_outside_the_deadline() {
    #[resilient(retries = 0, deadline = 1s, fallback = async |fault, _| {
        tokio::time::sleep(millis(5000)).await;
        Ok(format!("{fault:?} {:?}", resilience::time_left()))
    })]
    async fn call(service: &Service) -> Outcome<String> {
        service.hang().await
    }
    assert_eq!(sendable(call(&Service::default())).await.unwrap(), "DeadlineExceeded None");
}

#[tokio::test(start_paused = true)]
async fn a_fallback_may_be_a_plain_or_an_async_path() {
    fn now(_: Fault, event: &GiveUp) -> Outcome<u32> {
        Ok(event.attempt)
    }
    async fn later(_: Fault, event: &GiveUp) -> Outcome<u32> {
        Ok(10 * event.attempt)
    }
    #[resilient(retries = 1, fallback = now)]
    async fn first() -> Outcome<u32> {
        Err(Fault::Rejected)
    }
    #[resilient(retries = 1, fallback = later)]
    async fn second() -> Outcome<u32> {
        Err(Fault::Rejected)
    }
    assert_eq!((sendable(first()).await, sendable(second()).await), (Ok(2), Ok(20)));
}

#[tokio::test(start_paused = true)]
async fn under_retry_if_a_fallback_owns_the_whole_value() {
    #[resilient(
        retries = 1,
        retry_if = Vec::is_empty,
        fallback = |mut found, _| { found.push(0); found },
    )]
    async fn search() -> Vec<u8> {
        Vec::new()
    }
    assert_eq!(search().await, [0]);
}
