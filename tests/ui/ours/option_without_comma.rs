use resilience::resilient;

#[resilient(retries = 5 jitter)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
