//! gRPC's status codes, and the transport errors that tonic turns into them.

use super::finding::{Effect, Finding};
use super::hint;
use crate::policy::verdict::Verdict;
use std::error::Error;
use tonic::{Code, ConnectError, Status, TimeoutExpired};

pub(super) fn examine(status: &Status) -> Finding {
    let verdict = match (by_code(status), status.metadata().get("grpc-retry-pushback-ms")) {
        (verdict, Some(pushback)) if verdict.retries() => pushback
            .to_str()
            .ok()
            .and_then(hint::milliseconds)
            .map_or(Verdict::Fail, Verdict::After),
        (verdict, _) => verdict,
    };
    // tonic gives a transport error one of six codes, and keeps the error as the source. It is
    // wrapped if it came before the reply's headers, and hyper's own if it came after.
    let has_reply = status.source().is_some_and(|cause| cause.is::<hyper::Error>());
    let effect = if has_reply { Effect::Possible } else { Effect::AsTheCauseSays };
    Finding::unless_cause_is_known(verdict, effect)
}

fn by_code(status: &Status) -> Verdict {
    match status.code() {
        Code::Unavailable | Code::DeadlineExceeded => Verdict::Retry,
        Code::ResourceExhausted => Verdict::Busy,
        // How a tonic server reports that the request's timeout has passed.
        Code::Cancelled if status.message() == TimeoutExpired(()).to_string() => Verdict::Retry,
        // A caller cancels by dropping the call, so a `Cancelled` that it sees is not its own.
        Code::Cancelled | Code::Unknown | Code::Internal | Code::DataLoss | Code::Unimplemented => {
            Verdict::Fail
        }
        Code::Ok
        | Code::InvalidArgument
        | Code::NotFound
        | Code::AlreadyExists
        | Code::PermissionDenied
        | Code::FailedPrecondition
        | Code::Aborted
        | Code::OutOfRange
        | Code::Unauthenticated => Verdict::Stop,
    }
}

pub(super) fn examine_transport(error: &(dyn Error + 'static)) -> Option<Finding> {
    if error.is::<ConnectError>() {
        Some(Finding::had_no_effect(Verdict::Retry))
    } else {
        error.is::<TimeoutExpired>().then_some(Finding::may_have_run(Verdict::Retry))
    }
}
