#[path = "sync.rs"]
pub mod sync;

#[path = "../../resilience/src/platform/clock.rs"]
pub mod clock;
#[path = "../../resilience/src/platform/time/native.rs"]
mod native;
#[path = "../../resilience/src/platform/random.rs"]
pub mod random;
#[path = "../../resilience/src/platform/timer.rs"]
pub mod timer;

#[path = "../../resilience/src/platform/with_std"]
mod with_std {
    pub mod ambient;
    pub mod generator;
    pub mod thread;
}
pub(crate) use with_std::*;

pub(crate) fn power(base: f64, exponent: u32) -> f64 {
    base.powf(exponent.into())
}

pub mod time {
    pub(crate) use super::native::*;
    use std::sync::LazyLock;
    use std::time::Duration;

    // loom runs all the threads of a model on the test's own.
    thread_local!(pub static ELAPSED: std::cell::Cell<Duration> = Duration::ZERO.into());

    pub fn now() -> Instant {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        *START + ELAPSED.get()
    }
}
