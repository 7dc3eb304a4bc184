use resilience::resilient;

#[resilient(retries = 1, concurrency = 20/s)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
