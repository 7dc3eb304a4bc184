use resilience::resilient;

#[resilient(backoff = exponential(100ms, 10s, factor = 0.5))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
