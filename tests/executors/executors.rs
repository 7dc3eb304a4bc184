//! Waits and limits outside a tokio runtime. The clock is real, so only lower bounds are asserted.

use resilience::{Error, resilient, retry, time_left};
use std::future::pending;
use std::time::{Duration, Instant};

#[resilient(retries = 2, backoff = exponential(10ms, 1s), timeout = 5ms)]
async fn times_out() -> Result<(), Error> {
    pending().await
}

#[resilient(retries = 9, deadline = 20ms)]
async fn runs_late() -> Result<(), Error> {
    assert!(time_left().is_some_and(|left| left <= Duration::from_millis(20)));
    pending().await
}

#[resilient(retries = 0, concurrency = 1, rate = 1/10ms)]
async fn limited() -> Result<(), Error> {
    Ok(())
}

async fn waits_timeouts_and_deadlines() {
    let started = Instant::now();
    assert_eq!(futures::join!(limited(), limited(), limited()), (Ok(()), Ok(()), Ok(())));
    assert!(started.elapsed() >= Duration::from_millis(20));

    let started = Instant::now();
    assert!(matches!(times_out().await, Err(Error::TimedOut { attempts: 3, .. })));
    assert!(started.elapsed() >= Duration::from_millis(3 * 5 + 10 + 20));

    let started = Instant::now();
    assert!(matches!(runs_late().await, Err(Error::DeadlineExceeded { attempts: 1, .. })));
    assert!(started.elapsed() >= Duration::from_millis(20));

    let shutdown = || smol::Timer::after(Duration::from_millis(1));
    let endless =
        retry!(backoff = fixed(Duration::MAX), stop_on = shutdown(), async { "x".parse::<u8>() });
    assert!(endless.await.is_err());
}

#[test]
fn on_smol() {
    smol::block_on(smol::spawn(waits_timeouts_and_deadlines()));
}

#[test]
fn on_the_futures_executor() {
    futures::executor::block_on(waits_timeouts_and_deadlines());
}

#[test]
fn a_zero_wait_lets_other_tasks_run() {
    let (executor, ready) =
        (smol::LocalExecutor::new(), std::rc::Rc::new(std::cell::Cell::new(None)));
    let (seen, set) = (ready.clone(), ready);
    let poll = executor
        .spawn(retry!(backoff = none, retry_if = Option::is_none, async move { seen.get() }));
    executor.spawn(async move { set.set(Some(1)) }).detach();
    assert_eq!(smol::block_on(executor.run(poll)), Some(1));
}
