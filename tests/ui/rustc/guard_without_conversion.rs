use resilience::resilient;

struct ApiError;

#[resilient(retries = 1, timeout = 1s, breaker(failures = 5, open_for = 1s))]
async fn fetch() -> Result<(), ApiError> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
