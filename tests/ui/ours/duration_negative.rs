use resilience::resilient;

#[resilient(max_elapsed = -5s)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
