//! Test annotated functions without real waits, on any executor. Needs the `test-util` feature.
//!
//! [The guide](crate::guide::testing#with-a-harness) has an example.

use crate::context::overrides::Overrides;
use crate::event::{GiveUp, Retry};
use crate::observe::recording::Recording;
use crate::platform::generator::Seeded;
use std::{future::poll_fn, pin::pin};

/// Runs one future with its resilient calls changed, and reports what they did. Needs the
/// `test-util` feature.
///
/// It reaches only what that future polls, so tests can run in parallel. A task that the future
/// spawns needs a harness of its own, and an inner harness replaces an outer one.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Harness {
    skip_waits: bool,
    max_retries: Option<u32>,
    seed: Option<u64>,
}

/// What the calls under a [`Harness`] did, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Every retry, with the delay that was scheduled, whether or not it was skipped.
    pub retries: Vec<Retry>,
    /// Every call that failed.
    pub give_ups: Vec<GiveUp>,
}

impl Harness {
    /// A harness that changes nothing and only reports.
    pub fn new() -> Self {
        Self::default()
    }

    /// Skips the waits between attempts.
    ///
    /// A skipped wait still counts against its own call's `max_elapsed` and `deadline`. Timeouts,
    /// circuit breakers and enclosing deadlines stay on the real clock. A server's hint pauses no rate
    /// limit, but attempts still wait for the limits themselves.
    pub fn skip_waits(mut self) -> Self {
        self.skip_waits = true;
        self
    }

    /// Lets no call retry more often than this, even one that retries `forever`.
    pub fn max_retries(mut self, retries: u32) -> Self {
        self.max_retries = Some(retries);
        self
    }

    /// Makes jitter repeatable. Idempotency keys stay unpredictable.
    ///
    /// The delays of a seed may differ between platforms and releases.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Runs `future` to its end.
    pub async fn run<F: Future>(self, future: F) -> (F::Output, Report) {
        let (mut scope, mut future) = (Scope::new(self), pin!(future));
        let output = poll_fn(|context| scope.around(|| future.as_mut().poll(context))).await;
        (output, scope.into_report())
    }

    /// Runs a closure that calls `blocking` functions.
    pub fn run_blocking<T>(self, work: impl FnOnce() -> T) -> (T, Report) {
        let mut scope = Scope::new(self);
        (scope.around(work), scope.into_report())
    }
}

/// A harness's share of the thread's state, swapped in while its future is polled.
struct Scope {
    overrides: Overrides,
    recording: Option<Recording>,
    generator: Option<Seeded>,
}

impl Scope {
    fn new(Harness { skip_waits, max_retries, seed }: Harness) -> Self {
        let overrides = Overrides { skip_waits, max_retries };
        Self { overrides, recording: Some(Recording::default()), generator: seed.map(Seeded::new) }
    }

    fn into_report(self) -> Report {
        let Recording { retries, give_ups } = self.recording.unwrap_or_default();
        Report { retries, give_ups }
    }

    fn around<T>(&mut self, work: impl FnOnce() -> T) -> T {
        struct SwapBack<'a>(&'a mut Scope);
        impl Drop for SwapBack<'_> {
            fn drop(&mut self) {
                self.0.swap();
            }
        }
        let _entered = self.overrides.enter();
        self.swap();
        let _even_after_a_panic = SwapBack(self);
        work()
    }

    fn swap(&mut self) {
        Recording::swap(&mut self.recording);
        if let Some(generator) = &mut self.generator {
            generator.swap();
        }
    }
}
