//! What an error cannot say to the code further out, because its type is the user's.
//!
//! An error travels outwards within one poll. So a mark that is set beside it, and cleared before each
//! poll, is about that error.

use crate::platform::ambient::ambient;

ambient! { WAS_REFUSED: bool = false }
#[cfg(feature = "limits")]
ambient! { IS_OF_CANDIDATE: bool = false }

/// A guard has refused a call before anything was sent.
pub(crate) fn report_refusal() {
    WAS_REFUSED.set(true);
}

/// Also says whether a call was refused during `poll`.
pub(crate) fn watch_for_refusal<R>(poll: impl FnOnce() -> R) -> (R, bool) {
    let _cleared = WAS_REFUSED.enter(|_| false);
    (poll(), WAS_REFUSED.get())
}

pub(crate) fn report_failed_failover(has_sent: bool) {
    WAS_REFUSED.set(!has_sent);
    #[cfg(feature = "limits")]
    IS_OF_CANDIDATE.set(true);
}

/// Comes before each poll of an attempt that may ask [`is_error_of_candidate`].
#[cfg(feature = "limits")]
#[inline]
pub(crate) fn forget_failover() {
    IS_OF_CANDIDATE.set(false);
}

/// The error came out of a failover, so its hint is about one candidate.
#[cfg(feature = "limits")]
pub(crate) fn is_error_of_candidate() -> bool {
    IS_OF_CANDIDATE.get()
}
