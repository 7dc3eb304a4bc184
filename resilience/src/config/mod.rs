//! [`Policy`](crate::Policy) and [`DependencyConfig`](crate::DependencyConfig) in a config file.
//!
//! Users keep these files: whatever one release writes or reads, every later one must read alike.

mod guard_syntax;
mod read_dependency;
mod read_policy;
mod scalar;
mod spelling;
mod table;
mod words;
mod write_dependency;
mod write_policy;
mod write_status;
