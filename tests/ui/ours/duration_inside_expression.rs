use resilience::resilient;

#[resilient(max_elapsed = Some(5s))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
