//! The waits of a `blocking` call.

use crate::guard::queue::Recheck;
use crate::platform::thread;
use std::time::Duration;

#[cold]
pub fn wait_blocking(delay: Duration) {
    thread::sleep(delay);
}

#[cold]
pub fn wait_in_line_blocking(Recheck { signal, at }: Recheck) {
    thread::park(|context| signal.poll(context), at);
}
