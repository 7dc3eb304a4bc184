use super::{Classify, without_retry};
use crate::Verdict;
use sqlx::Error;

/// Needs the `sqlx-09` feature.
///
/// Unsent: PostgreSQL 40001, 40P01, 55P03, 53300 and 57P03; SQLite busy or locked; a pool that timed
/// out ([`Verdict::Busy`]); a refused connection. Transient only: a lost connection; 57P01 and 57P02.
///
/// Retry the whole transaction, never one statement of it.
impl Classify for Error {
    fn transient(&self) -> Verdict {
        match self {
            Self::Io(error) => error.transient(),
            Self::PoolTimedOut => Verdict::Busy,
            _ => (has_code(self, had_no_effect) || has_code(self, ended_the_session)).into(),
        }
    }

    fn unsent(&self) -> Verdict {
        match self {
            Self::Io(error) => error.unsent(),
            _ if has_code(self, ended_the_session) => without_retry(self.transient()),
            _ => self.transient(),
        }
    }
}

fn has_code(error: &Error, test: fn(&str) -> bool) -> bool {
    error.as_database_error().and_then(|error| error.code()).is_some_and(|code| test(&code))
}

fn had_no_effect(code: &str) -> bool {
    const SERIALIZATION_FAILURE: &str = "40001";
    const DEADLOCK_DETECTED: &str = "40P01";
    const LOCK_NOT_AVAILABLE: &str = "55P03";
    const TOO_MANY_CONNECTIONS: &str = "53300";
    const CANNOT_CONNECT_NOW: &str = "57P03";
    matches!(
        code,
        SERIALIZATION_FAILURE
            | DEADLOCK_DETECTED
            | LOCK_NOT_AVAILABLE
            | TOO_MANY_CONNECTIONS
            | CANNOT_CONNECT_NOW
    ) || sqlite_is_locked(code)
}

/// The session may have ended during a commit.
fn ended_the_session(code: &str) -> bool {
    const ADMIN_SHUTDOWN: &str = "57P01";
    const CRASH_SHUTDOWN: &str = "57P02";
    matches!(code, ADMIN_SHUTDOWN | CRASH_SHUTDOWN)
}

fn sqlite_is_locked(code: &str) -> bool {
    const BUSY: u16 = 5;
    const LOCKED: u16 = 6;
    // An SQLSTATE has five characters and may be all digits. SQLite's extended codes are shorter,
    // and keep the primary code in their low byte.
    code.len() < 5 && code.parse::<u16>().is_ok_and(|code| matches!(code & 0xff, BUSY | LOCKED))
}
