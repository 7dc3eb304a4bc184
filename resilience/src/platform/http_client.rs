//! What reqwest can say about a failure. In a browser or Node it calls `fetch`, which says little.

use reqwest::Error;

const USES_FETCH: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) fn could_not_connect(error: &Error) -> bool {
    error.is_connect()
}

/// `fetch` hides whether a request was sent.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) fn could_not_connect(_: &Error) -> bool {
    false
}

/// `fetch` fails alike for every fault of the network. reqwest keeps only the text of that failure,
/// which is all that tells a body that was cut short from bad JSON.
pub(crate) fn fetch_has_failed(error: &Error) -> bool {
    let is_from_host = |cause: &dyn std::error::Error| cause.to_string().starts_with("JsValue(");
    USES_FETCH && !error.is_builder() && std::error::Error::source(error).is_some_and(is_from_host)
}
