use resilience::resilient;

#[resilient(max_attempts = 5)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
