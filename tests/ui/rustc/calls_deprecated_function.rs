//! Docs and attributes stay on the function.
#![deny(deprecated, missing_docs)]

/// Above.
#[deprecated = "the note survives"]
#[resilience::resilient]
pub async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
