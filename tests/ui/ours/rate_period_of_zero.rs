use resilience::resilient;

#[resilient(retries = 1, rate = 100/0s)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
