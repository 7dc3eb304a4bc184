use resilience::{CircuitBreaker, resilient};
use resilience_tests::{Fault, Outcome, Service, millis};

#[test]
fn a_plain_function_sleeps_its_thread() {
    #[resilient(
        blocking,
        backoff = fixed(5ms),
        before_retry = |fault| service.log(format!("{fault:?}")),
    )]
    fn call(service: &Service, text: String, out: &mut Vec<String>) -> Outcome {
        out.push(text);
        service.up_after(2)?;
        Ok(())
    }
    let (service, mut out) = (Service::default(), Vec::new());
    assert_eq!(call(&service, "x".into(), &mut out), Ok(()));
    assert_eq!(out, ["x", "x", "x"]);
    assert_eq!(service.logged(), ["Down(1)", "Down(2)"]);
    assert!(service.waits().iter().all(|wait| *wait >= 5), "{:?}", service.waits());
}

#[tokio::test(start_paused = true)]
async fn max_elapsed_follows_the_system_clock_even_where_tokio_is_paused() {
    #[resilient(blocking, retries = 50, backoff = fixed(5ms), max_elapsed = 12ms)]
    fn call(service: &Service) -> Outcome {
        service.down()
    }
    assert!(matches!(call(&Service::default()), Err(Fault::Down(..=3))));
}

#[test]
fn guards_and_fallbacks_need_no_runtime() {
    #[resilient(blocking, retries = 2, backoff = none)]
    fn inner(service: &Service) -> Outcome {
        service.down()
    }
    #[resilient(
        blocking,
        retries = 5,
        backoff = none,
        single_layer,
        breaker = breaker,
        budget = 10%,
        fallback = |fault, _| {
            service.log(format!("{fault:?}"));
            Ok(())
        },
    )]
    fn outer(service: &Service, breaker: &CircuitBreaker) -> Outcome {
        inner(service)
    }
    let (service, breaker) = (Service::default(), CircuitBreaker::new(2, millis(3_600_000)));
    assert_eq!((outer(&service, &breaker), outer(&service, &breaker)), (Ok(()), Ok(())));
    assert_eq!(service.logged(), ["Down(2)", "CircuitOpen"]);
}
