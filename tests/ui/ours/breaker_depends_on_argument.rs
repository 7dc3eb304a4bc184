use resilience::resilient;

#[resilient(retries = 0, breaker(failures = limit, open_for = 1s))]
async fn fetch(limit: u32) -> Result<(), String> {
    Err(limit.to_string())
}

fn main() {
    let _ = fetch(1);
}
