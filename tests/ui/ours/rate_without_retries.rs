use resilience::resilient;

#[resilient(rate = 100/s)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
