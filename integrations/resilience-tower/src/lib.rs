#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod read_context;
mod resilient;
mod shed;
mod shed_body;
mod write_context;

pub use read_context::{ReadContext, ReadContextLayer};
pub use resilient::{Resilient, ResilientLayer};
pub use shed::{Shed, ShedLayer};
pub use shed_body::ShedBody;
pub use write_context::{WriteContext, WriteContextLayer};

/// The error of a [`Resilient`] service: the inner service's own, or a [`resilience::Error`].
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;
