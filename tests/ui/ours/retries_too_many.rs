use resilience::resilient;

#[resilient(retries = 5_000_000_000)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
