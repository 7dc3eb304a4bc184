use super::Classify;
use crate::Verdict;
use std::time::Duration;
use tonic::{Code, Status};

/// Needs the `tonic-014` feature. Transient only: `Unavailable`, and `ResourceExhausted` when it
/// has `grpc-retry-pushback-ms`.
///
/// On either, that pushback gives [`Verdict::After`], or [`Verdict::Fail`] if it is negative or
/// malformed, which is how a server says "do not retry".
impl Classify for Status {
    fn transient(&self) -> Verdict {
        match (self.code(), self.metadata().get("grpc-retry-pushback-ms")) {
            (Code::Unavailable, None) => Verdict::Retry,
            (Code::Unavailable | Code::ResourceExhausted, Some(pushback)) => {
                let millis = pushback.to_str().ok().and_then(super::digits);
                millis.map_or(Verdict::Fail, |millis| Verdict::After(Duration::from_millis(millis)))
            }
            _ => Verdict::Stop,
        }
    }
}
