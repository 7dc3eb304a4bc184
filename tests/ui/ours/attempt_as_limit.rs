use resilience::resilient;

#[resilient(attempt = 3)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
