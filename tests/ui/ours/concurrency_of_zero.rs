use resilience::resilient;

#[resilient(retries = 1, concurrency = 0)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
