#[resilience::resilient(backoff = |_| None, jitter = decorrelated)]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
