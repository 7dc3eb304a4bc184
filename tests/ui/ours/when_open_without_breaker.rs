use resilience::resilient;

#[resilient(when_open = wait)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
