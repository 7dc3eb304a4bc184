use resilience::resilient;

#[resilient(retries = 1, bulkhead = 20)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
