//! What the limit is told.

use crate::call::outcome::Ending;
use crate::call::settings::OperationId;
use crate::platform::clock::Instant;
use std::time::Duration;

pub(super) type Seconds = f64;

/// What the limit knows of the call that an attempt belongs to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Caller {
    pub(crate) operation: OperationId,
    /// The longest that it would let an attempt run.
    pub(crate) timeout: Duration,
    pub(crate) is_retry: bool,
    /// It has a `queue_timeout`, and no timeout that a queue at the service could make it miss. So the
    /// limit is what would fail it, and closes only on the strong evidence of a `Backlog`.
    pub(crate) only_fears_refusal: bool,
    /// It is in the background, and can wait for the `Allowance`.
    pub(crate) is_held_to_allowance: bool,
}

/// An attempt that has ended.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) caller: Caller,
    pub(crate) ending: Ending,
    pub(crate) sent: Instant,
    pub(crate) ended: Instant,
    pub(crate) latency: Duration,
    /// How many attempts were at the service when it was sent, itself included.
    pub(crate) in_flight: usize,
}

/// How many attempts run and wait now.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub(crate) in_flight: usize,
    pub(crate) waiting: usize,
}
