use resilience::resilient;

#[resilient(backoff = exponental(100ms, 10s))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
