#[resilience::resilient(retries = 0, hedge = p100)]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
