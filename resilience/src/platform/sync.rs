//! What the guards share between threads. The model checks put loom's versions here.

pub use std::sync::OnceLock;
pub(crate) use std::sync::atomic::AtomicU64;
pub(crate) use std::sync::{Arc, Mutex, MutexGuard};
