use resilience::resilient;

#[resilient(backoff = fixed(100 ms))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
