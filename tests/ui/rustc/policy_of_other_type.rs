use resilience::resilient;

#[resilient(policy = resilience::Backoff::none())]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
