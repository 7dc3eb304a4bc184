//! Runs the code in the README and the manual as doctests. `tests/manual` follows the tutorial.

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../resilience/docs/arguments.md")]
mod arguments {}

#[doc = include_str!("../../resilience/docs/calls.md")]
mod calls {}

#[doc = include_str!("../../resilience/docs/choosing.md")]
mod choosing {}

#[cfg(feature = "integrations")]
#[doc = include_str!("../../resilience/docs/config.md")]
mod config {}

#[doc = include_str!("../../resilience/docs/context.md")]
mod context {}

#[doc = include_str!("../../docs/contributing.md")]
mod contributing {}

#[doc = include_str!("../../resilience/docs/dependencies.md")]
mod dependencies {}

#[doc = include_str!("../../resilience/docs/guards.md")]
mod guards {}

#[doc = include_str!("../../resilience/docs/hedging.md")]
mod hedging {}

#[doc = include_str!("../../resilience/docs/limits.md")]
mod limits {}

#[doc = include_str!("../../resilience/docs/migrating.md")]
mod migrating {}

#[doc = include_str!("../../resilience/docs/observing.md")]
mod observing {}

#[doc = include_str!("../../resilience/docs/quotas.md")]
mod quotas {}

#[doc = include_str!("../../resilience/docs/recipes.md")]
mod recipes {}

#[doc = include_str!("../../resilience/docs/targets.md")]
mod targets {}

#[cfg(feature = "integrations")]
#[doc = include_str!("../../resilience/docs/testing.md")]
mod testing {}

#[cfg(feature = "integrations")]
#[doc = include_str!("../../resilience/docs/what-to-retry.md")]
mod what_to_retry {}
