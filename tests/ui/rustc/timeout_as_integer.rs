use resilience::resilient;

const SECONDS: u64 = 5;

#[resilient(retries = 1, timeout = SECONDS)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
