#[resilience::resilient(retries = 0, hedge = 50ms, state(count = 0))]
async fn fetch() -> std::io::Result<u8> {
    Ok(count)
}

fn main() {}
