//! Copies share what the body only borrows, and get clones of the rest.

use crate::{NEVER, ok, respond};
use resilience::{resilient, retry};
use resilience_tests::{Fault, Outcome, Service, Witness, sendable};
use std::fmt::Display;
use std::sync::Arc;

async fn second_wins(service: &Service) -> Outcome<u32> {
    respond(service, &[NEVER, ok(1)]).await
}

struct NotClone(u32);

#[tokio::test(start_paused = true)]
async fn only_what_the_body_consumes_is_cloned() {
    #[resilient(retries = 0, hedge = 50ms)]
    async fn call(
        service: &Service,
        borrowed: Witness,
        consumed: Witness,
        unique: NotClone,
    ) -> Outcome<u32> {
        let (_borrowed, _owned) = (&borrowed, consumed);
        Ok(second_wins(service).await? + unique.0)
    }
    let (service, log) = (Service::default(), Service::default());
    let result = call(&service, log.witness("borrowed"), log.witness("consumed"), NotClone(10));
    assert_eq!(sendable(result).await, Ok(12));
    let clones: Vec<_> =
        log.logged().into_iter().filter(|line| line.starts_with("clone")).collect();
    assert_eq!(clones, ["clone consumed"; 2]);
}

#[tokio::test(start_paused = true)]
async fn a_change_in_one_copy_reaches_no_other() {
    #[resilient(retries = 0, hedge = 50ms, fresh(text, count))]
    async fn call(
        service: Service,
        mut text: String,
        mut count: u8,
        (a, b): (u8, String),
    ) -> Outcome<String> {
        text.push('!');
        count += a;
        second_wins(&service).await?;
        Ok(format!("{text}{count}") + &b)
    }
    assert_eq!(call(Service::default(), "t".into(), 1, (2, "b".into())).await.unwrap(), "t!3b");

    let (service, list) = (Service::default(), vec![1]);
    let block = retry!(retries = 0, hedge = 50ms, fresh(list), async {
        list.push(second_wins(&service).await?);
        Ok::<_, Fault>(list)
    });
    assert_eq!(block.await, Ok(vec![1, 2]));
}

#[derive(Clone, Default)]
struct Client {
    service: Service,
    name: String,
}

impl Client {
    #[resilient(retries = 0, hedge = 50ms)]
    async fn borrowed<'a>(
        &'a self,
        label: impl Display,
        other: &'a str,
    ) -> Outcome<(&'a str, &'a str)> {
        self.service.log(format!("{label}"));
        second_wins(&self.service).await?;
        Ok((&self.name, other))
    }

    #[resilient(retries = 0, hedge = 50ms)]
    async fn owned(self) -> Outcome<Self> {
        second_wins(&self.service).await?;
        Ok(self)
    }

    #[resilient(retries = 0, hedge = 50ms)]
    async fn counted<T: Clone + Into<u32>>(self: Arc<Self>, offset: T) -> Outcome<u32> {
        let this = self;
        Ok(second_wins(&this.service).await? + offset.into())
    }
}

#[async_trait::async_trait]
trait Fetch {
    async fn fetch(&self, path: String) -> Outcome<String>;
}

#[async_trait::async_trait]
impl Fetch for Client {
    #[resilient(retries = 0, hedge = 50ms)]
    async fn fetch(&self, path: String) -> Outcome<String> {
        second_wins(&self.service).await?;
        Ok(path)
    }
}

#[tokio::test(start_paused = true)]
async fn receivers_generics_and_borrowed_results_work_as_written() {
    assert_eq!(sendable(Client::default().borrowed(1, "other")).await, Ok(("", "other")));
    assert_eq!(
        sendable(Client::default().owned()).await.map(|client| client.service.requests()),
        Ok(2)
    );
    assert_eq!(sendable(Arc::new(Client::default()).counted(10_u8)).await, Ok(12));
    assert_eq!(Client::default().fetch("path".into()).await.unwrap(), "path");
}

#[tokio::test(start_paused = true)]
async fn any_value_can_be_judged_and_a_fallback_follows() {
    #[resilient(retries = 0, hedge = 50ms, retry_if = Option::is_none, fallback = |_, event| Some(event.attempt))]
    async fn call(service: &Service) -> Option<u32> {
        respond(service, &[crate::down(100)]).await.ok()
    }
    assert_eq!(call(&Service::default()).await, Some(2));
}
