//! What the macros write for rust-analyzer alone.
//!
//! An editor follows each token into the expansion, and reports all that it finds there. So its
//! expansion mentions the options' names, has one variable for each argument, and lets no generated
//! word share a place with one of the user's. The compiler never sees any of this, so it costs no
//! build time and needs no `#[allow]`.

pub mod cursor;
pub mod names;
mod places;

use places::Written;
use proc_macro2::TokenStream;
use std::cell::Cell;
use std::sync::LazyLock;

thread_local! {
    static IS_FOR_EDITOR: Cell<bool> = const { Cell::new(false) };
}

/// Whether the expansion that is under way is the editor's.
pub fn is_expanding() -> bool {
    IS_FOR_EDITOR.get()
}

/// Runs `expand`, for the editor if that is who asks, and otherwise as for the compiler.
pub fn adapt(inputs: &[TokenStream], expand: impl FnOnce() -> TokenStream) -> TokenStream {
    let written = in_macro_server().then(|| Written::new(inputs)).flatten();
    IS_FOR_EDITOR.set(written.is_some());
    match written {
        Some(written) => written.keep_apart(expand()),
        None => expand(),
    }
}

/// Whether the macro runs in rust-analyzer's macro server. That gives a macro no other sign, and
/// `cfg(rust_analyzer)` in a user's crate would be an unexpected `cfg` to rustc.
fn in_macro_server() -> bool {
    static IS_SERVER: LazyLock<bool> = LazyLock::new(|| {
        let program = std::env::current_exe().unwrap_or_default();
        program.file_name().is_some_and(|name| name.to_string_lossy().contains("rust-analyzer"))
    });
    *IS_SERVER
}
