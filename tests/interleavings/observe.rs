//! Stands in for the runtime's logs and metrics.

pub struct Subject;

pub fn circuit<Change>(_: &str, _: Option<&Subject>, _: Change) {}
