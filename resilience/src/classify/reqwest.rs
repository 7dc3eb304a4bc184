use super::finding::{Effect, Finding};
use super::http::{examine_response, examine_status};
use super::predicates::Classify;
use crate::platform::http_client;
use crate::policy::verdict::Verdict;
use reqwest::{Error, Response};
use std::error::Error as _;

/// Needs the `reqwest-013` feature. Judges the status, and obeys `Retry-After` on one that is retried.
impl Classify for Response {
    fn transient(&self) -> Verdict {
        examine_response(self.status(), self.headers()).verdict
    }

    fn unsent(&self) -> Verdict {
        examine_response(self.status(), self.headers()).unsent()
    }
}

pub(super) fn examine(error: &Error) -> Finding {
    if let Some(status) = error.status() {
        return examine_status(status);
    }
    // Any other kind of error comes after the server has begun to reply.
    let effect = if error.is_request() { Effect::AsTheCauseSays } else { Effect::Possible };
    if http_client::could_not_connect(error) && !wraps_another_request(error) {
        Finding::had_no_effect(Verdict::Retry)
    } else if error.is_timeout() || http_client::fetch_has_failed(error) {
        Finding::may_have_run(Verdict::Retry)
    } else {
        // Only the causes tell: a body that was cut short is a "decode" error, just as bad JSON is.
        Finding::unless_cause_is_known(Verdict::Stop, effect)
    }
}

/// `is_connect` also holds for an upload whose body is fed by a request that could not connect.
fn wraps_another_request(error: &Error) -> bool {
    std::iter::successors(error.source(), |&cause| cause.source()).any(|cause| cause.is::<Error>())
}
