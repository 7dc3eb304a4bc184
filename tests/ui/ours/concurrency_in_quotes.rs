use resilience::resilient;

#[resilient(retries = 1, concurrency = "adaptive")]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
