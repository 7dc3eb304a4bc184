use resilience::resilient;

#[resilient(on_retry = async |_, _| {})]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
