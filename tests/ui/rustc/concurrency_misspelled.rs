use resilience::resilient;

#[resilient(retries = 1, concurrency = adaptiv)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
