use resilience::resilient;

#[resilient(retry_on = resilience::transient)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
