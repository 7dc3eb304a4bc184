use resilience::resilient;

#[resilient(retries = 1, breaker(failures = 5, open_for = 1s), when_open = sleep)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
