//! `retry_on` and `retry_if` that await.

use resilience::{CircuitBreaker, CircuitState, Verdict, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis, sendable};
use tokio::time::sleep;

#[derive(Default)]
struct Client {
    service: Service,
    refreshes: u32,
}

impl Client {
    async fn refresh(&mut self) -> bool {
        sleep(millis(300)).await;
        self.refreshes += 1;
        self.refreshes < 3
    }

    #[resilient(retries = 9, backoff = none, timeout = 100ms, retry_on = async |fault| fault.may_pass() && self.refresh().await)]
    async fn get(&mut self) -> Outcome {
        self.service.down()
    }
}

#[tokio::test(start_paused = true)]
async fn it_may_change_self_and_outlast_the_timeout() {
    let mut client = Client::default();
    assert_eq!(sendable(client.get()).await, Err(Fault::Down(3)));
    assert_eq!((client.service.arrivals(), client.refreshes), (vec![0, 300, 600], 3));
}

#[tokio::test(start_paused = true)]
async fn it_judges_any_value_and_may_return_early() {
    #[resilient(backoff = none, attempt = n, retry_if = async |value| {
        if *value == 3 {
            return Verdict::Stop;
        }
        tokio::task::yield_now().await;
        Verdict::Retry
    })]
    async fn count() -> u32 {
        n
    }
    assert_eq!(sendable(count()).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_deadline_during_it_returns_the_attempts_own_result() {
    let service = Service::default();
    let call = retry!(
        retries = 9,
        deadline = 1s,
        retry_on = async |_| std::future::pending::<bool>().await,
        on_give_up = |_, event| service.log(event.reason),
        async { service.down::<()>() }
    );
    assert_eq!((call.await, service.clock()), (Err(Fault::Down(1)), 1000));
    assert_eq!(service.logged(), ["out_of_time"]);
}

#[tokio::test(start_paused = true)]
async fn its_time_is_not_the_services() {
    let (service, breaker) =
        (Service::default(), CircuitBreaker::new(1, millis(9000)).slow(millis(50)));
    let call = retry!(
        retries = 0,
        breaker = breaker,
        retry_on = async |_| {
            sleep(millis(500)).await;
            false
        },
        on_failure = |_, event| service.log(event.elapsed.as_millis()),
        async { service.down::<()>() }
    );
    assert!(call.await.is_err());
    assert_eq!((service.logged(), breaker.state()), (vec!["0".to_owned()], CircuitState::Closed));
}
