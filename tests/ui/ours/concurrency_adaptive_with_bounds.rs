use resilience::resilient;

#[resilient(retries = 1, concurrency = adaptive(1, 100))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
