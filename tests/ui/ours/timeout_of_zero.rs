use resilience::resilient;

#[resilient(retries = 0, timeout = 0s)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
