use resilience::resilient;

#[resilient(concurrency = 20)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
