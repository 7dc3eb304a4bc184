//! Everything that differs between targets. No other module names an async runtime or a target.
//!
//! | Target | `time/` | The rest |
//! |---|---|---|
//! | an operating system | `native.rs` | `with_std/` |
//! | a browser or Node | `web.rs` | `with_std/` |
//! | a microcontroller | `embassy.rs` | `without_std/` |

mod capabilities;
pub(crate) mod clock;
#[cfg(feature = "hyper-1")]
pub(crate) mod http_client;
pub(crate) mod random;
#[cfg_attr(not(feature = "std"), path = "time/embassy.rs")]
#[cfg_attr(
    all(feature = "std", target_family = "wasm", target_os = "unknown"),
    path = "time/web.rs"
)]
#[cfg_attr(
    all(feature = "std", not(all(target_family = "wasm", target_os = "unknown"))),
    path = "time/native.rs"
)]
mod time;
pub(crate) mod timer;

#[cfg(feature = "std")]
mod with_std;
#[cfg(feature = "std")]
pub(crate) use with_std::*;

#[cfg(not(feature = "std"))]
mod without_std;
#[cfg(not(feature = "std"))]
pub(crate) use without_std::*;

/// Runs a unit test on a clock that moves only when everything waits.
#[cfg(test)]
pub(crate) fn on_paused_clock<F: Future>(test: F) -> F::Output {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_time().start_paused(true).build().unwrap().block_on(test)
}
