//! PostgreSQL's SQLSTATE codes, for every client of it.

use super::finding::Finding;
use crate::policy::verdict::Verdict;

pub(super) fn examine(code: &str) -> Finding {
    match code {
        // A serialization failure, a deadlock, a lock timeout, a snapshot that is too old.
        "40001" | "40P01" | "55P03" | "72000" => Finding::had_no_effect(Verdict::Retry),
        // The session never began: too many connections, starting up, unreachable, rejected.
        "53300" | "57P03" | "08001" | "08004" => Finding::had_no_effect(Verdict::Retry),
        // A shutdown or a timeout ended the session, perhaps during a commit.
        "57P01" | "57P02" | "57P05" | "25P03" | "25P04" => Finding::may_have_run(Verdict::Retry),
        // A rollback without a stated cause, an unknown outcome, an unreachable foreign server.
        "40000" | "40003" | "HV00N" => Finding::may_have_run(Verdict::Retry),
        // Short of memory, or of another resource.
        "53000" | "53200" => Finding::may_have_run(Verdict::Busy),
        // A protocol violation; a write that reached a standby, as after a failover.
        "08P01" | "25006" => Finding::may_have_run(Verdict::Fail),
        _ => Finding::may_have_run(by_class(code)),
    }
}

fn by_class(code: &str) -> Verdict {
    match code.get(..2) {
        // Connection exceptions.
        Some("08") => Verdict::Retry,
        // Resources, an operator's intervention, the system, the configuration, internal errors.
        Some("53" | "57" | "58" | "F0" | "XX") => Verdict::Fail,
        _ => Verdict::Stop,
    }
}
