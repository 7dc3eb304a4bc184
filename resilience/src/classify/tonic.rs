//! tonic's status, and the transport errors that it turns into one.

use super::finding::{Effect, Finding};
use super::grpc;
use crate::policy::verdict::Verdict;
use std::error::Error;
use tonic::{ConnectError, Status, TimeoutExpired};

pub(super) fn examine(status: &Status) -> Finding {
    let pushback = status.metadata().get(grpc::PUSHBACK).map(|value| value.as_encoded_bytes());
    let verdict = grpc::verdict(status.code() as u64, status.message(), pushback);
    // tonic gives a transport error one of six codes, and keeps the error as the source. It is
    // wrapped if it came before the reply's headers, and hyper's own if it came after.
    let has_reply = status.source().is_some_and(|cause| cause.is::<hyper::Error>());
    let effect = if has_reply { Effect::Possible } else { Effect::AsTheCauseSays };
    Finding::unless_cause_is_known(verdict, effect)
}

pub(super) fn examine_transport(error: &(dyn Error + 'static)) -> Option<Finding> {
    if error.is::<ConnectError>() {
        Some(Finding::had_no_effect(Verdict::Retry))
    } else {
        error.is::<TimeoutExpired>().then_some(Finding::may_have_run(Verdict::Retry))
    }
}
