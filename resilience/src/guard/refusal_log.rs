//! Keeps an outage from flooding the log with one warning for each refused call.

use crate::platform::clock::Instant;
use crate::platform::sync::{Mutex, lock};
use std::time::Duration;

const INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct RefusalLog(Mutex<State>);

struct State {
    last_warning: Option<Instant>,
    unreported: u64,
}

impl RefusalLog {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(State { last_warning: None, unreported: 0 }))
    }

    /// Counts a refused call. If a warning is due, gives how many calls it stands for.
    pub(crate) fn count(&self, now: Instant) -> Option<u64> {
        let mut state = lock(&self.0);
        state.unreported += 1;
        if state.last_warning.is_some_and(|last| (last..last + INTERVAL).contains(&now)) {
            return None;
        }
        state.last_warning = Some(now);
        Some(std::mem::take(&mut state.unreported))
    }
}
