use resilience::resilient;

#[resilient(on_circuit = |_| {})]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
