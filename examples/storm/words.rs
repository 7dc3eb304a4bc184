//! Figures in words, so that a sentence and a table give them alike.

use std::time::Duration;

pub fn seconds(time: Duration) -> String {
    format!("{} s", time.as_millis() as f64 / 1000.0)
}

/// A count with its noun, given in the singular.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[test]
fn one_is_singular_and_no_time_is_rounded() {
    assert_eq!([0, 1, 2].map(|count| counted(count, "call")), ["0 calls", "1 call", "2 calls"]);
    assert_eq!([750, 2000].map(Duration::from_millis).map(seconds), ["0.75 s", "2 s"]);
}
