use resilience::resilient;

#[resilient(retry_on = |_| true, retry_if = |_| true)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
