pub mod sync;

pub mod clock {
    use std::sync::LazyLock;
    use std::time::Duration;
    pub use std::time::Instant;

    // loom runs all the threads of a model on the test's own.
    thread_local!(pub static ELAPSED: std::cell::Cell<Duration> = Duration::ZERO.into());

    pub fn now() -> Instant {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        *START + ELAPSED.get()
    }
}
