//! `before_retry`

use resilience::resilient;
use resilience_tests::{Fault, Outcome, Service, sendable};

#[derive(Default)]
struct Link {
    service: Service,
    failing_repairs: u32,
}

impl Link {
    async fn reconnect(&mut self, after: &Fault) -> Outcome {
        self.service.log(format!("repair {after:?} at {}", self.service.clock()));
        if self.failing_repairs == 0 {
            return Ok(());
        }
        self.failing_repairs -= 1;
        Err(Fault::Rejected)
    }

    #[resilient(
        backoff = fixed(1s),
        before_retry = async |fault| { self.reconnect(fault).await?; },
        on_failure = |fault, _| self.service.log(format!("{fault:?}")),
    )]
    async fn send(&mut self) -> Outcome<u8> {
        self.service.up_after(2).map(|()| 7)
    }
}

#[tokio::test(start_paused = true)]
async fn a_failed_repair_fails_its_attempt_and_the_next_sees_the_same_cause() {
    let mut link = Link { failing_repairs: 1, ..Link::default() };
    assert_eq!(sendable(link.send()).await, Ok(7));
    let first = ["Down(1)", "repair Down(1) at 1000", "Rejected", "repair Down(1) at 2000"];
    assert_eq!(
        link.service.logged(),
        [&first[..], &["Down(2)", "repair Down(2) at 3000"]].concat()
    );
}

#[tokio::test(start_paused = true)]
async fn a_repair_may_end_in_a_result_or_return_early() {
    #[resilient(retries = 1, before_retry = async |fault| link.reconnect(fault).await)]
    async fn tail(link: &mut Link) -> Outcome {
        link.service.down()
    }
    let mut link = Link { failing_repairs: 1, ..Link::default() };
    assert_eq!(tail(&mut link).await, Err(Fault::Rejected));

    #[resilient(retries = 2, before_retry = |fault| async {
        if *fault == Fault::Down(1) {
            return Ok(());
        }
        Err(Fault::Rejected)
    })]
    async fn early(service: &Service) -> Outcome {
        service.down()
    }
    let service = Service::default();
    assert_eq!((early(&service).await, service.requests()), (Err(Fault::Rejected), 2));
}

#[tokio::test(start_paused = true)]
async fn a_repair_may_be_a_path() {
    async fn refuse(_: &Fault) -> Outcome {
        Err(Fault::Rejected)
    }
    #[resilient(retries = 1, before_retry = refuse)]
    async fn call(service: &Service) -> Outcome {
        service.down()
    }
    assert_eq!(call(&Service::default()).await, Err(Fault::Rejected));
}

#[tokio::test(start_paused = true)]
async fn the_timeout_covers_the_repair() {
    #[resilient(
        retries = 1,
        backoff = none,
        timeout = 1s,
        before_retry = async |_| service.hang::<()>().await,
    )]
    async fn call(service: &Service) -> Outcome {
        service.down()
    }
    let service = Service::default();
    assert_eq!((call(&service).await, service.clock()), (Err(Fault::TimedOut), 1000));
}

#[tokio::test(start_paused = true)]
async fn a_repair_changes_kept_arguments_and_reads_consumed_ones() {
    #[resilient(retries = 2, keep(token), before_retry = async |_| token += &user)]
    async fn call(service: &Service, mut token: String, user: String) -> Outcome {
        service.log(user + ":" + &token);
        service.down()
    }
    let service = Service::default();
    assert!(call(&service, "t".into(), "u".into()).await.is_err());
    assert_eq!(service.logged(), ["u:t", "u:tu", "u:tuu"]);
}

#[tokio::test(start_paused = true)]
async fn under_retry_if_a_repair_sees_the_whole_value() {
    #[resilient(
        retry_if = |status| *status == 401,
        before_retry = async |status| service.log(status),
    )]
    async fn call(service: &Service) -> u16 {
        if service.arrive() == 1 { 401 } else { 200 }
    }
    let service = Service::default();
    assert_eq!((call(&service).await, service.logged()), (200, vec!["401".to_owned()]));
}
