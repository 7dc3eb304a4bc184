use resilience::resilient;

#[resilient(retries = 1, concurrency = 1, queue_timeout = 1s)]
async fn fetch() -> Result<(), u8> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
