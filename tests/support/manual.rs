//! Runs the code in the README and the manual as doctests.

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/arguments.md")]
mod arguments {}

#[doc = include_str!("../../docs/choosing.md")]
mod choosing {}

#[cfg(feature = "integrations")]
#[doc = include_str!("../../docs/config.md")]
mod config {}

#[doc = include_str!("../../docs/context.md")]
mod context {}

#[doc = include_str!("../../docs/contributing.md")]
mod contributing {}

#[doc = include_str!("../../docs/dependencies.md")]
mod dependencies {}

#[doc = include_str!("../../docs/guards.md")]
mod guards {}

#[doc = include_str!("../../docs/hedging.md")]
mod hedging {}

#[doc = include_str!("../../docs/limits.md")]
mod limits {}

#[doc = include_str!("../../docs/migrating.md")]
mod migrating {}

#[doc = include_str!("../../docs/options.md")]
mod options {}

#[doc = include_str!("../../docs/recipes.md")]
mod recipes {}

#[cfg(feature = "embassy")]
#[doc = include_str!("../../docs/targets.md")]
mod targets {}

#[cfg(feature = "integrations")]
#[doc = include_str!("../../docs/testing.md")]
mod testing {}

#[cfg(feature = "integrations")]
#[doc = include_str!("../../docs/what-to-retry.md")]
mod what_to_retry {}
