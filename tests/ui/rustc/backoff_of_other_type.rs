use resilience::resilient;

const DELAY: u64 = 100;

#[resilient(backoff = DELAY)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
