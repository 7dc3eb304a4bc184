use resilience::resilient;

#[resilient(max_elapsed = 5sec)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
