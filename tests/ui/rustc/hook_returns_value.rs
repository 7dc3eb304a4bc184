use resilience::resilient;

#[resilient(on_retry = |error, _| error.len())]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
