use resilience::resilient;

#[resilient(retries = 1, breaker(failures = 5, open_for = 1s, slow = 0s))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
