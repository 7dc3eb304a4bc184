#[resilience::resilient(backoff = |n| n * 100)]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
