use resilience::resilient;

fn is_retryable(_: &std::io::Error) -> bool {
    true
}

#[resilient(retry_on = is_retryable)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
