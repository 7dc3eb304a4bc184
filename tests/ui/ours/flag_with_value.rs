use resilience::resilient;

#[resilient(single_layer = true)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
