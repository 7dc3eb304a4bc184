use resilience::resilient;

#[resilient(backoff = fixed(100))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
