use super::{Classify, without_retry};
use crate::Verdict;
use std::io::{Error, ErrorKind};

/// Unsent: connection refused, address not available.
///
/// Transient only: timed out, reset, aborted, broken pipe, not connected, unexpected EOF,
/// interrupted, would block, resource busy, host or network unreachable or down.
impl Classify for Error {
    fn transient(&self) -> Verdict {
        let may_pass = matches!(
            self.kind(),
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
        );
        (may_pass || never_connected(self)).into()
    }

    fn unsent(&self) -> Verdict {
        if never_connected(self) { Verdict::Retry } else { without_retry(self.transient()) }
    }
}

fn never_connected(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::AddrNotAvailable)
}
