//! What the breaker and the budget share between threads. The model checks put loom's versions here.

pub(crate) use std::sync::atomic::AtomicU64;
pub(crate) use std::sync::{Arc, Mutex, MutexGuard};
