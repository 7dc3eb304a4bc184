use resilience::resilient;

#[resilient(dependency = "payments")]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
