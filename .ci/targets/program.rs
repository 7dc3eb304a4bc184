//! A program for the host, on tokio.

pub mod calls;

async fn pause() {
    tokio::time::sleep(std::time::Duration::from_millis(1)).await;
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    std::hint::black_box(calls::read().await.is_ok());
}
