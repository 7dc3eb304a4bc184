#[resilience::resilient(retries = 1, hedge = 50ms, before_retry = async |_| {})]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
