//! sqlx against real databases.

mod postgres;
mod sqlite;

use resilience::Verdict;

fn verdicts<T: std::fmt::Debug>(result: sqlx::Result<T>) -> (Verdict, Verdict) {
    let error = result.unwrap_err();
    (resilience::transient(&error), resilience::unsent(&error))
}
