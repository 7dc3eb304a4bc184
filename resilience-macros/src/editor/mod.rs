//! What the macros write for rust-analyzer alone.
//!
//! An editor follows each token into the expansion, and reports all that it finds there. So its
//! expansion mentions the options' names, has one variable for each argument, and lets no generated
//! word share a place with one of the user's. The compiler never sees any of this, so it costs no
//! build time and needs no `#[allow]`.

pub mod cursor;
pub mod names;
pub mod places;

use std::sync::LazyLock;

/// Whether the macro runs in rust-analyzer's macro server. That gives a macro no other sign, and
/// `cfg(rust_analyzer)` in a user's crate would be an unexpected `cfg` to rustc.
pub fn is_expanding() -> bool {
    static IS_EDITOR: LazyLock<bool> = LazyLock::new(|| {
        let program = std::env::current_exe().unwrap_or_default();
        program.file_name().is_some_and(|name| name.to_string_lossy().contains("rust-analyzer"))
    });
    *IS_EDITOR
}
