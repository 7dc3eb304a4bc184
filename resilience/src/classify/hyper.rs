//! The connection under reqwest and tonic.

use super::finding::{Effect, Finding};
use crate::policy::verdict::Verdict;
use h2::Reason;
use std::error::Error as _;

pub(super) fn examine(error: &hyper::Error) -> Finding {
    if error.is_parse() {
        // The reply is not HTTP, so the address is most likely wrong.
        Finding::may_have_run(Verdict::Stop)
    } else if error.is_user() {
        Finding::unless_cause_is_known(Verdict::Stop, Effect::Possible)
    } else if error.source().is_some_and(|cause| cause.is::<h2::Error>()) {
        Finding::unless_cause_is_known(Verdict::Retry, Effect::AsTheCauseSays)
    } else {
        Finding::unless_cause_is_known(Verdict::Retry, Effect::Possible)
    }
}

pub(super) fn examine_http2(error: &h2::Error) -> Finding {
    if let Some(cause) = error.get_io() {
        let verdict = super::io::examine(cause).map_or(Verdict::Retry, |cause| cause.verdict);
        return Finding::may_have_run(verdict);
    }
    // How h2 ends a connection whose bytes make no sense as frames.
    let is_not_http2 = error.is_library()
        && error.is_go_away()
        && matches!(error.reason(), Some(Reason::FRAME_SIZE_ERROR | Reason::PROTOCOL_ERROR));
    let Some(reason) = error.reason().filter(|_| !is_not_http2) else {
        return Finding::may_have_run(Verdict::Stop);
    };
    let verdict = match reason {
        Reason::ENHANCE_YOUR_CALM => Verdict::Busy,
        Reason::INADEQUATE_SECURITY | Reason::HTTP_1_1_REQUIRED => Verdict::Fail,
        _ => Verdict::Retry,
    };
    // The two guarantees of RFC 9113, section 8.7. h2 reports the server's GOAWAY only to streams
    // above the last one that the server may have processed.
    if error.is_remote() && (error.is_go_away() || reason == Reason::REFUSED_STREAM) {
        Finding::had_no_effect(verdict)
    } else {
        Finding::may_have_run(verdict)
    }
}
