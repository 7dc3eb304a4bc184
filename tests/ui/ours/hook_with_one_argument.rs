use resilience::resilient;

#[resilient(on_retry = |error| println!("{error}"))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
