use resilience::resilient;

#[resilient(retries = 1, queue_timeout = 1s)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
