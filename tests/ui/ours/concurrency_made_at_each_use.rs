use resilience::resilient;

#[resilient(retries = 1, concurrency = resilience::ConcurrencyLimit::adaptive())]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
