//! A service's rate limit. Rejected requests do not count against it.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Quota {
    pub per_second: f64,
    /// It allows this many seconds' worth of requests at once.
    pub window: f64,
    /// It refills all the time, and not at the start of each window.
    pub is_token_bucket: bool,
    pub sends_hints: bool,
}

#[derive(Default)]
pub struct Meter {
    used: f64,
    last_request: f64,
}

impl Meter {
    /// Counts a request, or says how long it is until there is room for one.
    pub fn count(&mut self, quota: Quota, now: f64) -> Result<(), Duration> {
        let before = std::mem::replace(&mut self.last_request, now);
        let window_end = |time: f64| ((time / quota.window).floor() + 1.0) * quota.window;
        if quota.is_token_bucket {
            self.used = (self.used - quota.per_second * (now - before)).max(0.0);
        } else if window_end(before) <= now {
            self.used = 0.0;
        }
        let excess = self.used + 1.0 - quota.per_second * quota.window;
        if excess <= 0.0 {
            self.used += 1.0;
            return Ok(());
        }
        let wait =
            if quota.is_token_bucket { excess / quota.per_second } else { window_end(now) - now };
        // `Retry-After` has whole seconds.
        Err(Duration::from_secs_f64(wait.ceil()))
    }
}
