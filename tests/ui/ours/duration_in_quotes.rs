use resilience::resilient;

#[resilient(max_elapsed = "100ms")]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
