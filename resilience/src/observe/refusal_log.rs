//! Keeps an outage from flooding the log with one warning for each refused call.

use crate::platform::clock::{Clock, Instant};
use crate::platform::sync::{Mutex, locked};
use core::time::Duration;

const INTERVAL: Duration = Duration::from_secs(1);

/// How a call's end is logged.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "tracing"), expect(dead_code))]
pub(crate) enum Loudness {
    Usual,
    /// A warning that stands for this many refused calls.
    Refusals(u64),
    /// A later warning will count this refused call, or another candidate takes it.
    Quiet,
}

pub struct RefusalLog(Mutex<State>);

struct State {
    last_warning: Option<Instant>,
    unreported: u64,
}

impl RefusalLog {
    #[allow(clippy::new_without_default, reason = "it is made in a `static`")]
    pub const fn new() -> Self {
        Self(Mutex::new(State { last_warning: None, unreported: 0 }))
    }

    /// Counts a refused call.
    pub(crate) fn count(&self, clock: Clock) -> Loudness {
        if !cfg!(feature = "tracing") {
            return Loudness::Usual;
        }
        let now = clock.now();
        locked(&self.0, |state| {
            state.unreported += 1;
            if state.last_warning.is_some_and(|last| (last..last + INTERVAL).contains(&now)) {
                return Loudness::Quiet;
            }
            state.last_warning = Some(now);
            Loudness::Refusals(core::mem::take(&mut state.unreported))
        })
    }
}
