// What the functions call on every platform.

use core::hint::black_box;

struct Failure(usize);

fn is_retryable(failure: &Failure) -> bool {
    failure.0 > 1
}

/// It waits, so a program without retries already has the code of a timer.
async fn request(path: &str) -> Result<usize, Failure> {
    sleep(core::time::Duration::from_millis(1)).await;
    black_box(Err(Failure(path.len())))
}
