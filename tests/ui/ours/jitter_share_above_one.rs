use resilience::resilient;

#[resilient(jitter = 1.5)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
