use resilience::resilient;

#[resilient(backoff = exponential(10s, 100ms))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
