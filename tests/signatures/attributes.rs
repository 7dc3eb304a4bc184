//! Beside other attributes, `#[instrument]` above all.

use crate::Unique;
use async_trait::async_trait;
use resilience::resilient;
use resilience_tests::{Fault, Outcome, Service};
use tracing::{Span, instrument};

/// A method that is tried twice, and notes the span of each attempt.
macro_rules! spans_of_attempts {
    ($(#[$around_impl:meta])* impl; $(#[$attribute:meta])*) => {{
        $(#[$around_impl])*
        trait Client {
            async fn call(&mut self, borrowed: Unique, consumed: String) -> Result<(), String>;
        }
        struct Spans(Vec<tracing::Id>);
        $(#[$around_impl])*
        impl Client for Spans {
            $(#[$attribute])*
            async fn call(&mut self, borrowed: Unique, consumed: String) -> Result<(), String> {
                self.0.extend(Span::current().id());
                Err(consumed + &borrowed.get().to_string())
            }
        }
        let _subscriber = tracing::subscriber::set_default(tracing_subscriber::fmt().with_test_writer().finish());
        let mut spans = Spans(Vec::new());
        assert_eq!(spans.call(Unique(1), "c".into()).await.unwrap_err(), "c1");
        assert_eq!(spans.0.len(), 2);
        if spans.0[0] == spans.0[1] { 1 } else { 2 }
    }};
}

#[tokio::test(start_paused = true)]
async fn instrument_above_makes_a_span_for_each_attempt() {
    assert_eq!(2, spans_of_attempts!(impl; #[instrument(skip(self))] #[resilient(retries = 1)]));
    assert_eq!(
        2,
        spans_of_attempts!(impl; #[instrument(skip(self), err)] #[resilient(retries = 1)])
    );
    assert_eq!(2, spans_of_attempts!(impl; #[instrument(skip_all, ret)] #[resilient(retries = 1)]));
    assert_eq!(
        2,
        spans_of_attempts!(impl; #[instrument(skip_all, ret, err)] #[resilient(retries = 1, timeout = 1s)])
    );
}

#[tokio::test(start_paused = true)]
async fn instrument_below_makes_one_span() {
    assert_eq!(1, spans_of_attempts!(impl; #[resilient(retries = 1)] #[instrument(skip(self))]));
    assert_eq!(
        1,
        spans_of_attempts!(impl; #[resilient(retries = 1)] #[instrument(skip(self), err)])
    );
}

#[tokio::test(start_paused = true)]
async fn instrument_under_async_trait_makes_one_span() {
    assert_eq!(
        1,
        spans_of_attempts!(#[async_trait] impl; #[instrument(skip(self))] #[resilient(retries = 1)])
    );
    assert_eq!(
        1,
        spans_of_attempts!(#[async_trait] impl; #[instrument(skip(self), err)] #[resilient(retries = 1)])
    );
    assert_eq!(
        1,
        spans_of_attempts!(#[async_trait] impl; #[resilient(retries = 1)] #[instrument(skip(self))])
    );
    assert_eq!(
        1,
        spans_of_attempts!(#[async_trait] impl; #[resilient(retries = 1)] #[instrument(skip(self), err)])
    );
}

#[tokio::test(start_paused = true)]
async fn under_instrument_the_tail_may_borrow_a_cloned_argument() {
    #[instrument(skip_all, err(Debug))]
    #[resilient]
    async fn read(shared: std::sync::Arc<std::sync::Mutex<u8>>) -> Outcome<u8> {
        Ok(*shared.lock().unwrap())
    }
    assert_eq!(read(std::sync::Arc::new(7.into())).await, Ok(7));
}

#[test]
fn instrument_on_a_blocking_function() {
    #[instrument(skip(count), fields(id = borrowed.0), err)]
    #[resilient(blocking, retries = 1, backoff = none)]
    fn above(count: &mut u32, borrowed: Unique, consumed: String) -> Result<(), String> {
        *count += borrowed.get();
        Err(consumed)
    }
    #[instrument]
    #[resilient(blocking, retries = 1, backoff = none)]
    fn plain(count: &mut u32, borrowed: Unique, consumed: String) -> Result<(), String> {
        *count += borrowed.get();
        Err(consumed)
    }
    #[resilient(blocking, retries = 1, backoff = none)]
    #[instrument(err)]
    fn below(count: &mut u32, borrowed: Unique, consumed: String) -> Result<(), String> {
        *count += borrowed.get();
        Err(consumed)
    }
    let mut count = 0;
    for call in [above, plain, below] {
        assert_eq!(call(&mut count, Unique(1), "c".into()), Err("c".into()));
    }
    assert_eq!(count, 6);
}

#[tokio::test(start_paused = true)]
async fn cfg_attr_turns_retrying_on_and_off() {
    #[cfg_attr(test, resilient(retries = 1, backoff = fixed(1s)))]
    async fn on(service: &Service) -> Outcome {
        service.down()
    }
    #[cfg_attr(any(), resilient(retries = 1, backoff = fixed(1s)))]
    async fn off(service: &Service) -> Outcome {
        service.down()
    }
    assert_eq!(on(&Service::default()).await, Err(Fault::Down(2)));
    assert_eq!(off(&Service::default()).await, Err(Fault::Down(1)));
}

#[test]
#[expect(unsafe_code)]
#[deny(unused_unsafe, unfulfilled_lint_expectations)]
fn an_unsafe_function_stays_unsafe() {
    #[resilient(retries = 0)]
    async unsafe fn call() -> Outcome {
        #![expect(non_snake_case)]
        let Inner = Err(Fault::Rejected);
        Inner.or(Ok(()))
    }
    // SAFETY: it asks for nothing.
    assert_eq!(futures::executor::block_on(unsafe { call() }), Ok(()));
}

#[resilient(retries = 2, backoff = none)]
#[tokio::test]
async fn a_test_can_be_retried() -> Outcome {
    static RUNS: std::sync::LazyLock<Service> = std::sync::LazyLock::new(Service::default);
    RUNS.up_after(2)
}
