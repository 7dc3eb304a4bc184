use crate::Unique;
use async_trait::async_trait;
use resilience::resilient;
use resilience_tests::{Fault, Outcome, Service, sendable};
use std::sync::Arc;

#[tokio::test(start_paused = true)]
async fn native_methods_and_default_methods() {
    trait Store {
        type Error;
        fn read(&mut self) -> impl Future<Output = Result<u32, Self::Error>> + Send;

        #[resilient(retries = 1)]
        async fn read_patiently(&mut self) -> Result<u32, Self::Error> {
            self.read().await
        }
    }
    impl Store for Service {
        type Error = Fault;

        #[resilient(retries = 2)]
        async fn read(&mut self) -> Result<u32, Self::Error> {
            self.down()
        }
    }
    assert_eq!(Service::default().read_patiently().await, Err(Fault::Down(6)));
}

#[async_trait]
trait Boxed: Send + Sync {
    async fn unique(&mut self, text: String, borrowed: Unique, pair: (u8, String)) -> Outcome;
    async fn owned(self: Arc<Self>, count: u8) -> Outcome;
    async fn detached(service: &Service) -> Outcome
    where
        Self: Sized;

    #[resilient(retries = 1, timeout = 1s)]
    async fn provided<'a>(&self, service: &Service, _: Unique, text: &'a str) -> Outcome<&'a str> {
        service.up_after(1).map(|()| text)
    }
}

#[async_trait]
impl Boxed for Service {
    #[resilient(retries = borrowed.0, fresh(text), on_retry = |_, _| self.log("retry"))]
    async fn unique(
        &mut self,
        mut text: String,
        borrowed: Unique,
        (number, tail): (u8, String),
    ) -> Outcome {
        text += &format!("{number}{}", borrowed.get());
        self.log(text + &{ tail });
        Self::down(self)
    }

    #[resilient(retries = 1, keep(count))]
    async fn owned(self: Arc<Self>, mut count: u8) -> Outcome {
        count += 1;
        tokio::spawn(async move { self.log(count) }).await.unwrap();
        Err(Fault::Rejected)
    }

    #[resilient(retries = 1)]
    async fn detached(service: &Service) -> Outcome {
        service.down()
    }
}

#[tokio::test(start_paused = true)]
async fn methods_under_async_trait() {
    let service = Service::default();
    let mut boxed: Box<dyn Boxed> = Box::new(service.clone());
    assert_eq!(sendable(boxed.provided(&service, Unique(0), "t")).await, Ok("t"));
    assert_eq!(boxed.unique("a".into(), Unique(1), (2, "z".into())).await, Err(Fault::Down(4)));
    assert!(Arc::<dyn Boxed>::from(boxed).owned(0).await.is_err());
    assert_eq!(service.logged(), ["a21z", "retry", "a21z", "1", "2"]);
    assert_eq!(Service::detached(&service).await, Err(Fault::Down(6)));
}

#[tokio::test(start_paused = true)]
async fn async_trait_without_send_and_with_self_by_value() {
    #[async_trait(?Send)]
    trait Local {
        async fn finish(self, shared: std::rc::Rc<u8>) -> Outcome;
    }
    #[async_trait(?Send)]
    impl Local for Unique {
        #[resilient(retries = 2, keep(self))]
        async fn finish(mut self, shared: std::rc::Rc<u8>) -> Outcome {
            self.0 += u32::from(*shared);
            Err(Fault::Down(self.0))
        }
    }
    assert_eq!(Unique(0).finish(2.into()).await, Err(Fault::Down(6)));
}

#[tokio::test(start_paused = true)]
async fn a_hook_under_async_trait_may_pass_self_to_a_format_macro() {
    #[async_trait]
    trait Counted {
        async fn count(&mut self, service: &Service) -> Outcome;
    }
    #[async_trait]
    impl Counted for Unique {
        #[resilient(retries = 2, on_retry = |_, _| service.log(format!("{:?}", self)))]
        async fn count(&mut self, service: &Service) -> Outcome {
            self.0 += 1;
            service.down()
        }
    }
    let service = Service::default();
    assert_eq!(Unique(0).count(&service).await, Err(Fault::Down(3)));
    assert_eq!(service.logged(), ["Unique(1)", "Unique(2)"]);
}

#[test]
fn a_blocking_method_implements_a_plain_trait() {
    struct Flaky(Service);
    impl std::io::Write for Flaky {
        #[resilient(blocking, backoff = none)]
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.up_after(2).map(|()| bytes.len()).or(Err(std::io::ErrorKind::Other.into()))
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    assert_eq!(std::io::Write::write(&mut Flaky(Service::default()), b"ab").unwrap(), 2);
}
