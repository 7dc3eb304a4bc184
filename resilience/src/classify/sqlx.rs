//! sqlx's own errors, PostgreSQL's SQLSTATE codes and SQLite's result codes.

use super::finding::{Effect, Finding};
use crate::policy::verdict::Verdict;
use sqlx::Error;
use sqlx::error::DatabaseError;
use std::io::ErrorKind;

/// `None` for an error that only wraps its cause.
pub(super) fn examine(error: &Error) -> Option<Finding> {
    Some(match error {
        Error::Database(reply) => examine_reply(&**reply),
        Error::PoolTimedOut => Finding::had_no_effect(Verdict::Busy),
        // A server that has stopped removes its Unix socket, so this is its refused connection.
        Error::Io(cause) if cause.kind() == ErrorKind::NotFound => {
            Finding::had_no_effect(Verdict::Retry)
        }
        Error::Io(_) | Error::Tls(_) => {
            Finding::unless_cause_is_known(Verdict::Fail, Effect::AsTheCauseSays)
        }
        Error::Protocol(_) | Error::WorkerCrashed => Finding::may_have_run(Verdict::Fail),
        // A value or a setting of the caller's, whatever error it failed with.
        Error::Configuration(_)
        | Error::Encode(_)
        | Error::Decode(_)
        | Error::ColumnDecode { .. } => Finding::may_have_run(Verdict::Stop),
        _ => return None,
    })
}

pub(super) fn examine_reply(reply: &(dyn DatabaseError + 'static)) -> Finding {
    let code = reply.code().unwrap_or_default();
    // An SQLSTATE has five characters and may be all digits. SQLite's codes are shorter.
    match code.parse() {
        Ok(number) if code.len() < 5 => by_sqlite_code(number),
        _ => by_sqlstate(&code),
    }
}

fn by_sqlstate(code: &str) -> Finding {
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
        _ => Finding::may_have_run(by_sqlstate_class(code)),
    }
}

fn by_sqlstate_class(code: &str) -> Verdict {
    match code.get(..2) {
        // Connection exceptions.
        Some("08") => Verdict::Retry,
        // Resources, an operator's intervention, the system, the configuration, internal errors.
        Some("53" | "57" | "58" | "F0" | "XX") => Verdict::Fail,
        _ => Verdict::Stop,
    }
}

fn by_sqlite_code(extended: u16) -> Finding {
    // An extended code keeps the primary one in its low byte.
    match extended & 0xff {
        // BUSY, LOCKED, and PROTOCOL, which is a lost race for the write-ahead log's lock.
        5 | 6 | 15 => Finding::had_no_effect(Verdict::Retry),
        // INTERNAL, NOMEM, IOERR, CORRUPT, FULL, CANTOPEN.
        2 | 7 | 10 | 11 | 13 | 14 => Finding::may_have_run(Verdict::Fail),
        _ => Finding::may_have_run(Verdict::Stop),
    }
}
