//! Stands in for the runtime's logs and metrics.

pub struct Subject;

pub fn circuit<Change>(_: &str, _: Option<&Subject>, _: Change) {}

pub struct CallName;

impl CallName {
    pub fn new(_: &str) -> Self {
        Self
    }

    pub fn get(&self) -> &'static str {
        ""
    }
}
