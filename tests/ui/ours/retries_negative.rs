use resilience::resilient;

#[resilient(retries = -1)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
