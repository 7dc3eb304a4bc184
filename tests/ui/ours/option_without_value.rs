use resilience::resilient;

#[resilient(retries, jitter)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
