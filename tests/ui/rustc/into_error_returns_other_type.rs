use resilience::resilient;

#[resilient(retries = 1, timeout = 1s, breaker(failures = 5, open_for = 1s), into_error = |_| 504)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
