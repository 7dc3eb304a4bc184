use resilience::resilient;

#[resilient(persistence = 5)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
