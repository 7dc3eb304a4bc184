use resilience::resilient;

#[resilient(retries = 1, breaker(failures = 5, open_for = 1s, window = 1min))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
