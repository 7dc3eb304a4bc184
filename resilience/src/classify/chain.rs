//! Errors whose type is erased: the first known type in the `source()` chain decides.

use super::Classify;
use crate::Verdict;
use std::error::Error;

/// `error` and its sources, outermost first.
pub(super) fn chain<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

fn judge(error: &(dyn Error + 'static), predicate: fn(&dyn Classify) -> Verdict) -> Verdict {
    chain(error).find_map(known).map_or(Verdict::Stop, predicate)
}

fn known<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a dyn Classify> {
    type Downcast = for<'a> fn(&'a (dyn Error + 'static)) -> Option<&'a dyn Classify>;
    const KNOWN: &[Downcast] = &[
        downcast::<std::io::Error>,
        downcast::<crate::Error>,
        #[cfg(feature = "reqwest-013")]
        downcast::<reqwest::Error>,
        #[cfg(feature = "tonic-014")]
        downcast::<tonic::Status>,
        #[cfg(feature = "sqlx-09")]
        downcast::<sqlx::Error>,
    ];
    KNOWN.iter().find_map(|downcast| downcast(error))
}

fn downcast<'a, T: Error + Classify + 'static>(
    error: &'a (dyn Error + 'static),
) -> Option<&'a dyn Classify> {
    // A boxed source, common in error enums, skips its content in the chain.
    let boxed = || error.downcast_ref::<Box<T>>().map(Box::as_ref);
    Some(error.downcast_ref::<T>().or_else(boxed)?)
}

macro_rules! classify_by_chain {
    ($(#[$attribute:meta])* $type:ty, |$error:ident| $as_dyn:expr) => {
        /// The first error in the `source()` chain that this crate knows decides. Your own
        /// implementations cannot be seen there.
        $(#[$attribute])*
        impl Classify for $type {
            fn transient(&self) -> Verdict {
                let $error = self;
                judge($as_dyn, |known| known.transient())
            }

            fn unsent(&self) -> Verdict {
                let $error = self;
                judge($as_dyn, |known| known.unsent())
            }
        }
    };
}

classify_by_chain!(dyn Error, |error| error);
classify_by_chain!(dyn Error + Send, |error| error);
classify_by_chain!(dyn Error + Send + Sync, |error| error);
#[cfg(feature = "anyhow")]
classify_by_chain!(
    /// Needs the `anyhow` feature.
    anyhow::Error,
    |error| error.as_ref()
);
