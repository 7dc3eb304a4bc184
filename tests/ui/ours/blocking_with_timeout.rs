use resilience::resilient;

#[resilient(blocking, retries = 1, timeout = 5s)]
fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
