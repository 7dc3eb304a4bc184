use crate::platform::clock::Instant;
use std::time::Duration;

/// An attempt that asks to be sent to an operation in trouble.
#[derive(Clone, Copy)]
pub(crate) struct Asker {
    /// How many of its call's attempts were sent.
    pub(crate) sent_before: u32,
    /// Its call would end if it were withheld.
    pub(crate) is_last: bool,
    /// Its call would rather end than back off in an outage.
    pub(crate) gives_up: bool,
    /// When it first asked, and how long it may be held.
    pub(crate) since: Instant,
    pub(crate) until: Instant,
    pub(crate) was_held: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Passage {
    Send,
    /// Send it, to find out whether the trouble is over.
    Probe,
    /// Ask again at this time.
    Hold(Instant),
    /// The attempt is used up, and a probe is due after this long.
    Withhold(Duration),
}
