//! `resilience::Error`, and how it becomes the function's own.

use resilience::{CircuitBreaker, Error, resilient};
use resilience_tests::millis;
use std::future::pending;
use std::io;

macro_rules! error_of {
    ($type:ty, $($option:tt)*) => {{
        #[resilient(backoff = fixed(1s), $($option)*)]
        async fn hang() -> Result<(), $type> {
            pending().await
        }
        hang().await.unwrap_err()
    }};
}

#[tokio::test(start_paused = true)]
async fn each_error_names_the_function_and_the_limit() {
    let timed_out = error_of!(Error, retries = 1, timeout = 2s);
    assert!(matches!(timed_out, Error::TimedOut { attempts: 2, .. }));
    assert_eq!(timed_out.to_string(), "`hang` timed out after 2s on attempt 2");

    let late = error_of!(Error, retries = 9, timeout = 2s, deadline = 7s);
    assert!(matches!(late, Error::DeadlineExceeded { attempts: 3, .. }));
    assert_eq!(late.to_string(), "`hang` reached its deadline of 7s on attempt 3");

    static BREAKER: CircuitBreaker = CircuitBreaker::new(1, millis(5000));
    error_of!(Error, retries = 0, timeout = 1s, breaker = BREAKER);
    tokio::time::sleep(millis(2000)).await;
    let open = error_of!(Error, retries = 0, breaker = BREAKER);
    assert!(
        matches!(open, Error::CircuitOpen { attempts: 0, retry_in, .. } if retry_in == millis(3000))
    );
    assert_eq!(open.to_string(), "the circuit breaker of `hang` is open; try again in 3s");
}

#[tokio::test(start_paused = true)]
async fn common_error_types_need_no_conversion() {
    assert_eq!(error_of!(io::Error, retries = 0, timeout = 1s).kind(), io::ErrorKind::TimedOut);
    assert_eq!(error_of!(io::Error, retries = 0, deadline = 1s).kind(), io::ErrorKind::TimedOut);
    assert!(error_of!(String, retries = 0, timeout = 1s).contains("timed out"));
    assert!(
        error_of!(Box<dyn std::error::Error + Send + Sync>, retries = 0, timeout = 1s)
            .is::<Error>()
    );
    assert!(error_of!(anyhow::Error, retries = 0, timeout = 1s).is::<Error>());
}

#[tokio::test(start_paused = true)]
async fn into_error_converts_for_any_other() {
    assert_eq!(error_of!(u16, retries = 0, timeout = 1s, into_error = |_| 504), 504);
    assert!(error_of!(Option<Error>, retries = 0, deadline = 1s, into_error = Some).is_some());
    let boxed = error_of!(
        Box<dyn std::error::Error + Send>,
        retries = 0,
        timeout = 1s,
        into_error = Box::new
    );
    assert!(boxed.is::<Error>());
}
