use resilience::resilient;

#[resilient(jitter = 0.5)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
