use resilience::resilient;

#[resilient(retries = 5, jitter, retries = 3)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
