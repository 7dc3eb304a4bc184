use resilience::resilient;

#[resilient(retries = 0, breaker(failures = 5))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
