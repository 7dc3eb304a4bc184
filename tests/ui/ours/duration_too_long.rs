use resilience::resilient;

#[resilient(max_elapsed = 99999999999999999999h)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
