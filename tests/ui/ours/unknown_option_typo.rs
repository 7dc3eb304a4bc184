use resilience::resilient;

#[resilient(retires = 5)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
