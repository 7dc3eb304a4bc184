//! A wasm module for a page.

pub mod calls;

async fn pause() {
    gloo_timers::future::TimeoutFuture::new(1).await;
}

#[wasm_bindgen::prelude::wasm_bindgen]
pub async fn read() -> bool {
    calls::read().await.is_ok()
}
