use resilience::resilient;

#[resilient(timeout = 5s)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
