use resilience::resilient;

#[resilient(on_retry = |_, _| { std::fs::write("log", "retry")?; })]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
