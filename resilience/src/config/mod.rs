//! [`Policy`](crate::Policy) and [`DependencyConfig`](crate::DependencyConfig) in a config file.
//!
//! Users keep these files: whatever one release writes or reads, every later one must read alike.

#[cfg(feature = "limits")]
mod guard_syntax;
#[cfg(feature = "limits")]
mod read_dependency;
mod read_policy;
mod scalar;
mod spelling;
mod table;
mod words;
#[cfg(feature = "limits")]
mod write_dependency;
mod write_policy;
#[cfg(feature = "limits")]
mod write_status;
