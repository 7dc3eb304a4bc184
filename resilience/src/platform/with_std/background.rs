//! Work that nobody waits for.

use std::time::Duration;

/// Calls `step` after each `period` until it gives `false`. Outside a tokio runtime, it never does.
#[cfg_attr(
    any(not(feature = "tokio"), target_family = "wasm"),
    expect(unused_mut, unused_variables)
)]
pub(crate) fn repeat(period: Duration, mut step: impl FnMut() -> bool + Send + 'static) {
    #[cfg(all(feature = "tokio", not(target_family = "wasm")))]
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        runtime.spawn(async move {
            loop {
                tokio::time::sleep(period).await;
                if !step() {
                    return;
                }
            }
        });
    }
}
