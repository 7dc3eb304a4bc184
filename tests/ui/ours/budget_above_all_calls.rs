use resilience::resilient;

#[resilient(budget = 150%)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
