use resilience::resilient;

#[resilient(retries = 1, breaker(failure_rate = 150%, open_for = 1s))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
