//! `hedge`, on a paused clock.

mod arguments;
mod guards;
mod percentile;
mod race;

use resilience_tests::{Fault, Outcome, Service, millis};
use tokio::time::sleep;

/// How long a request takes in milliseconds, and how it ends.
type Reply = (u64, Result<(), Fault>);

const NEVER: Reply = (3_600_000, Ok(()));

const fn ok(time: u64) -> Reply {
    (time, Ok(()))
}

const fn down(time: u64) -> Reply {
    (time, Err(Fault::Down(0)))
}

/// Gives each request the next reply, and later ones the last. A success is the request's number.
async fn respond(service: &Service, replies: &[Reply]) -> Outcome<u32> {
    let number = service.arrive();
    let (time, result) = replies[replies.len().min(number as usize) - 1].clone();
    let _running = service.witness(&number.to_string());
    sleep(millis(time)).await;
    result.map(|()| number)
}
