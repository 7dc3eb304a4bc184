use resilience::resilient;

#[resilient(retries = 0, breaker = resilience::CircuitBreaker::new(5, std::time::Duration::MAX))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
