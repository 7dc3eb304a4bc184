use resilience::resilient;

#[resilient(retries = 0, breaker(failures = 5, open_for = 1s), when_open = wait)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
