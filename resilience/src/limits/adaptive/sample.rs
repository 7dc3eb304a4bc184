//! What the limit is told about an attempt that has ended.

use crate::call::outcome::Ending;
use crate::limits::queue::Id;
use crate::platform::clock::Instant;
use std::time::Duration;

pub(super) type Seconds = f64;

/// An attempt's place in the order sent. The id tells apart the attempts of one tick of the clock.
pub(super) type Position = (Instant, Id);

/// What the limit knows of the call that an attempt belongs to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Caller {
    /// The longest that it would let an attempt run.
    pub(crate) timeout: Duration,
    pub(crate) is_retry: bool,
    /// It is in the background, and can wait for the `Allowance`.
    pub(crate) is_held_to_allowance: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) id: Id,
    pub(crate) caller: Caller,
    pub(crate) ending: Ending,
    pub(crate) sent: Instant,
    pub(crate) ended: Instant,
    pub(crate) latency: Duration,
}

impl Sample {
    pub(super) fn position(&self) -> Position {
        (self.sent, self.id)
    }

    /// Whether it was sent after the attempt at `other`, if there is one.
    #[inline]
    pub(super) fn follows(&self, other: Option<Position>) -> bool {
        // A clock may go back, as from one test's paused clock to the next.
        other.is_none_or(|other| other < self.position() || self.ended < other.0)
    }

    /// The service has said something, if only an error.
    pub(super) fn is_answer(&self) -> bool {
        matches!(self.ending, Ending::Response | Ending::Error | Ending::Busy)
    }
}
