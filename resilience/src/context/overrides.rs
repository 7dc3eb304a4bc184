//! What a test has changed about the calls that it runs. Only `testing` sets it.

use crate::platform::ambient::ambient;
use core::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Overrides {
    pub(crate) skip_waits: bool,
    pub(crate) max_retries: Option<u32>,
}

ambient! { CURRENT: Overrides = Overrides::NONE }

impl Overrides {
    const NONE: Self = Self { skip_waits: false, max_retries: None };

    pub(crate) fn current() -> Self {
        if cfg!(feature = "test-util") { CURRENT.get() } else { Self::NONE }
    }

    /// Replaces any that are in force, until the returned value is dropped.
    #[cfg(feature = "test-util")]
    pub(crate) fn enter(self) -> impl Sized {
        CURRENT.enter(|_| self)
    }

    pub(crate) fn shorten(self, wait: Duration) -> Duration {
        if self.skip_waits { Duration::ZERO } else { wait }
    }

    pub(crate) fn forbid_retry_after(self, attempts: u32) -> bool {
        self.max_retries.is_some_and(|retries| attempts > retries)
    }
}
