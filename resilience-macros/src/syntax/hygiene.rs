//! The span of generated code. It hides our variables from the user's, and lints pass it over.

use proc_macro2::Span;
use std::cell::Cell;

thread_local! {
    static OF_BLOCK: Cell<Option<Span>> = const { Cell::new(None) };
}

pub fn own_span() -> Span {
    OF_BLOCK.get().map_or_else(Span::mixed_site, |span| span.located_at(Span::call_site()))
}

/// Runs `expand` as a part of the expansion that `span` comes from.
///
/// rustc shows equal errors once, but spans from two expansions are never equal. So a mistake in the defaults
/// of an `impl` block would be reported for each method.
pub fn as_part_of<T>(span: Option<Span>, expand: impl FnOnce() -> T) -> T {
    /// A span is not valid beyond its expansion, and the thread may outlive a panic.
    struct Reset;
    impl Drop for Reset {
        fn drop(&mut self) {
            OF_BLOCK.set(None);
        }
    }
    let _reset = Reset;
    OF_BLOCK.set(span);
    expand()
}
