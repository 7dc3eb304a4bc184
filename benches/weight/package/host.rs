// A small tokio program, which the benchmark completes with its functions.

#![allow(dead_code)]

use tokio::time::sleep;

/// Each function is a task of its own, so that none is merged into `main`.
type Call = fn() -> std::pin::Pin<Box<dyn Future<Output = Result<usize, Failure>> + Send>>;

macro_rules! call {
    ($function:ident) => {
        || Box::pin($function(black_box("path"), black_box(1)))
    };
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    for call in all() {
        black_box(tokio::spawn(call()).await.is_ok());
    }
}
