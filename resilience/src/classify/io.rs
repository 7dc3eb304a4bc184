use super::finding::Finding;
use super::link::{AnyError, find};
use crate::platform::os_error;
use crate::policy::verdict::Verdict;
use std::io::{Error, ErrorKind};

pub(super) fn examine(error: &AnyError) -> Option<Finding> {
    let error = find::<Error>(error)?;
    // One of our errors gets the same verdict before and after it has become an `io::Error`.
    let ours = error.get_ref().and_then(|inner| super::ours::examine(inner));
    ours.or_else(|| examine_kind(error))
}

/// `None` where the kind says nothing, so that the errors inside it and around it decide.
pub(super) fn examine_kind(error: &Error) -> Option<Finding> {
    Some(match error.kind() {
        // `WriteZero` is a closed connection or a full buffer, depending on who reports it.
        ErrorKind::Other | ErrorKind::WriteZero => return None,
        ErrorKind::ConnectionRefused => Finding::had_no_effect(Verdict::Retry),
        // An open connection can report an unreachable host too, after the request has left. On
        // macOS it also reports `AddrNotAvailable`, when the machine loses its address.
        ErrorKind::TimedOut
        | ErrorKind::AddrNotAvailable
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
        _ if os_error::is_network_fault(error) => Finding::may_have_run(Verdict::Retry),
        _ if os_error::is_failed_lookup(error) => Finding::had_no_effect(Verdict::Retry),
        _ if os_error::has_no_kind(error) => return None,
        _ => Finding::may_have_run(Verdict::Stop),
    })
}
