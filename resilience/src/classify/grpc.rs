//! gRPC's status codes by their numbers, and its hint.

use super::hint;
use crate::policy::verdict::Verdict;

pub(super) const PUSHBACK: &str = "grpc-retry-pushback-ms";

const CANCELLED: u64 = 1;
const DEADLINE_EXCEEDED: u64 = 4;
const RESOURCE_EXHAUSTED: u64 = 8;
const UNAVAILABLE: u64 = 14;
/// `OK`, `INVALID_ARGUMENT`, `NOT_FOUND`, `ALREADY_EXISTS`, `PERMISSION_DENIED`,
/// `FAILED_PRECONDITION`, `ABORTED`, `OUT_OF_RANGE` and `UNAUTHENTICATED`.
const RESPONSES: [u64; 9] = [0, 3, 5, 6, 7, 9, 10, 11, 16];
/// How a tonic server words the `CANCELLED` that it sends when the request's timeout has passed.
const TIMEOUT_MESSAGE: &str = "Timeout expired";

/// `pushback` is the value of the header [`PUSHBACK`], if there is one.
pub(super) fn verdict(code: u64, message: &str, pushback: Option<&[u8]>) -> Verdict {
    let verdict = match code {
        UNAVAILABLE | DEADLINE_EXCEEDED => Verdict::Retry,
        RESOURCE_EXHAUSTED => Verdict::Busy,
        CANCELLED if message == TIMEOUT_MESSAGE => Verdict::Retry,
        _ if RESPONSES.contains(&code) => Verdict::Stop,
        // A caller cancels by dropping the call, so a `CANCELLED` that it sees is not its own.
        _ => Verdict::Fail,
    };
    let Some(pushback) = pushback.filter(|_| verdict.retries()) else { return verdict };
    // A negative or malformed value is how a server says "do not retry".
    let wait = std::str::from_utf8(pushback).ok().and_then(hint::milliseconds);
    wait.map_or(Verdict::Fail, Verdict::After)
}
