//! The README's attribute, as a user's crate sees it.

use resilience::resilient;

fn is_retryable(attempts: &u32) -> bool {
    *attempts < 3
}

#[resilient(retries = 5, backoff = exponential(100ms, 10s), jitter, retry_on = is_retryable)]
async fn count(attempts: &mut u32) -> Result<(), u32> {
    *attempts += 1;
    Err(*attempts)
}

fn main() {
    assert_eq!(smol::block_on(count(&mut 0)), Err(3));
}
