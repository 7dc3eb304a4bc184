use resilience::resilient;

#[resilient(budget = 0.1)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
