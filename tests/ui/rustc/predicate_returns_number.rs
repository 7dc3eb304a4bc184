use resilience::resilient;

#[resilient(retry_on = |error| error.len())]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
