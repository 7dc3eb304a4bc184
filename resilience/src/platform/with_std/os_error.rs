//! The system's errors that have no `io::ErrorKind`.

use std::io::Error;

/// The standard library's kind for them cannot be named, but any unassigned code has it.
pub(crate) fn has_no_kind(error: &Error) -> bool {
    error.kind() == Error::from_raw_os_error(-1).kind()
}

/// A host that is down, a connection that the network dropped, or full buffers.
pub(crate) fn is_network_fault(error: &Error) -> bool {
    #[cfg(unix)]
    const CODES: &[i32] = &[libc::EHOSTDOWN, libc::ENETRESET, libc::ENOBUFS];
    #[cfg(not(unix))]
    const CODES: &[i32] = &[];
    error.raw_os_error().is_some_and(|code| CODES.contains(&code))
}

/// On Unix, the standard library gives a failed DNS lookup only a message.
pub(crate) fn is_failed_lookup(error: &Error) -> bool {
    error.get_ref().is_some_and(|inner| inner.to_string().starts_with("failed to lookup address"))
}
