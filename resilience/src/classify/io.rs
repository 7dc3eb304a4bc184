use super::finding::Finding;
use crate::policy::verdict::Verdict;
use std::io::{Error, ErrorKind};

/// `None` where the kind says nothing, so that the error inside decides.
pub(super) fn examine(error: &Error) -> Option<Finding> {
    Some(match error.kind() {
        ErrorKind::Other => return None,
        ErrorKind::ConnectionRefused | ErrorKind::AddrNotAvailable => {
            Finding::had_no_effect(Verdict::Retry)
        }
        // An open connection can report an unreachable host too, after the request has left.
        ErrorKind::TimedOut
        | ErrorKind::ConnectionReset
        | ErrorKind::ConnectionAborted
        | ErrorKind::BrokenPipe
        | ErrorKind::NotConnected
        | ErrorKind::UnexpectedEof
        | ErrorKind::Interrupted
        | ErrorKind::WouldBlock
        | ErrorKind::ResourceBusy
        | ErrorKind::HostUnreachable
        | ErrorKind::NetworkUnreachable
        | ErrorKind::NetworkDown
        | ErrorKind::StaleNetworkFileHandle => Finding::may_have_run(Verdict::Retry),
        _ if is_failed_lookup(error) => Finding::had_no_effect(Verdict::Retry),
        _ => Finding::may_have_run(Verdict::Stop),
    })
}

/// On Unix, the standard library gives a failed DNS lookup neither a kind nor a code.
fn is_failed_lookup(error: &Error) -> bool {
    error.get_ref().is_some_and(|inner| inner.to_string().starts_with("failed to lookup address"))
}
