//! `retry!`

use resilience::retry;
use resilience_tests::{Fault, Service, sendable};
use std::io;

#[tokio::test(start_paused = true)]
async fn a_block_borrows_its_surroundings_and_waits_to_be_polled() {
    let (service, mut tries) = (Service::default(), 0);
    let future = retry!(backoff = fixed(1s), async {
        tries += 1;
        service.up_after(2)?;
        Ok::<_, Fault>("done")
    });
    assert_eq!(service.requests(), 0);
    assert_eq!(sendable(future).await, Ok("done"));
    assert_eq!((tries, service.waits()), (3, vec![1000, 1000]));
}

#[tokio::test(start_paused = true)]
async fn a_block_needs_no_options_and_may_move() {
    let service = Service::default();
    let task = tokio::spawn(retry!(async move { service.down::<()>() }));
    assert_eq!(task.await.unwrap(), Err(Fault::Down(4)));
}

#[tokio::test(start_paused = true)]
async fn a_block_takes_hooks_guards_and_fresh() {
    let (service, text) = (Service::default(), String::from("x"));
    let result = retry!(
        retries = 1,
        timeout = 1s,
        fresh(text),
        retry_on = |error| error.kind() == io::ErrorKind::TimedOut,
        before_retry = async |error| service.log(error),
        async {
            service.log(text + "!");
            service.hang::<io::Result<()>>().await
        },
    );
    assert_eq!(result.await.unwrap_err().kind(), io::ErrorKind::TimedOut);
    assert_eq!(
        service.logged(),
        ["x!", "`retrying::blocks` timed out after 1s on attempt 1", "x!"]
    );
}

#[test]
fn a_blocking_block_gives_its_value_and_return_ends_only_the_attempt() {
    let value = retry!(blocking, backoff = none, attempt = n, {
        if n < 3 {
            return Err("too early");
        }
        Ok(n)
    });
    assert_eq!(value, Ok(3));
}

#[test]
fn an_error_type_that_is_known_only_afterwards_need_not_be_display() {
    fn parity(number: Result<u8, Fault>) -> Result<&'static str, Fault> {
        retry!(blocking, backoff = none, {
            if number.clone()? % 2 == 0 { Ok("even") } else { Ok("odd") }
        })
    }
    assert_eq!((parity(Ok(1)), parity(Err(Fault::Rejected))), (Ok("odd"), Err(Fault::Rejected)));
}
