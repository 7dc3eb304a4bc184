//! The errors of tower's own layers.

use super::finding::Finding;
use super::link::{AnyError, find};
use crate::policy::verdict::Verdict;
use tower::load_shed::error::Overloaded;
use tower::timeout::error::Elapsed;

pub(super) fn examine(error: &AnyError) -> Option<Finding> {
    if find::<Overloaded>(error).is_some() {
        // `LoadShed` fails the request without calling the service inside it.
        Some(Finding::had_no_effect(Verdict::Busy))
    } else {
        find::<Elapsed>(error).map(|_| Finding::may_have_run(Verdict::Retry))
    }
}
