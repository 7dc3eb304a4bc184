//! What an HTTP client can say about a failure. In a browser or Node, reqwest calls `fetch`, which says
//! little, and hyper-util's client does not build.

pub(crate) use pool::{PoolError, could_not_connect};

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod pool {
    pub use hyper_util::client::legacy::Error as PoolError;

    pub(crate) fn could_not_connect(error: &PoolError) -> bool {
        error.is_connect()
    }
}

/// `fetch` hides whether a request was sent, so there is no such error.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod pool {
    pub use core::convert::Infallible as PoolError;

    pub(crate) fn could_not_connect(error: &PoolError) -> bool {
        match *error {}
    }
}

/// `fetch` fails alike for every fault of the network. reqwest keeps only the text of that failure,
/// which is all that tells a body that was cut short from bad JSON.
#[cfg(any(feature = "reqwest-012", feature = "reqwest-013"))]
pub(crate) fn fetch_has_failed(error: &dyn std::error::Error) -> bool {
    const USES_FETCH: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));
    USES_FETCH && error.source().is_some_and(|cause| cause.to_string().starts_with("JsValue("))
}
