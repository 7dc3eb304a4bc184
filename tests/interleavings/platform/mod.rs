pub mod sync;

pub mod clock {
    use std::sync::LazyLock;
    use std::time::Duration;
    pub use std::time::Instant;

    // loom runs all the threads of a model on the test's own.
    thread_local!(pub static ELAPSED: std::cell::Cell<Duration> = Duration::ZERO.into());

    pub const FAR_FUTURE: Duration = Duration::from_secs(1 << 30);
    pub const TIMER_SLACK: Duration = Duration::ZERO;

    #[derive(Clone, Copy)]
    pub enum Clock {
        Timer,
    }

    impl Clock {
        pub fn now(self) -> Instant {
            now()
        }
    }

    pub fn expiry(start: impl FnOnce() -> Instant, limit: Duration) -> Option<Instant> {
        start().checked_add(limit)
    }

    pub type Nanoseconds = u64;

    pub fn nanoseconds(duration: Duration) -> Nanoseconds {
        duration.as_nanos().try_into().unwrap_or(Nanoseconds::MAX)
    }

    pub fn nanoseconds_between(from: Instant, to: Instant) -> Nanoseconds {
        nanoseconds(to - from)
    }

    pub fn earliest(first: Option<Instant>, second: Option<Instant>) -> Option<Instant> {
        first.into_iter().chain(second).min()
    }

    pub fn now() -> Instant {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        *START + ELAPSED.get()
    }
}
