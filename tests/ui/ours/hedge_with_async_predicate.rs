#[resilience::resilient(retries = 1, hedge = 50ms, retry_on = async |_| true)]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
