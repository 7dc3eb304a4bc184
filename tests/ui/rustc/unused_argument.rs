#![deny(unused_variables)]

#[resilience::resilient(retries = 1, timeout = 1s)]
async fn fetch(path: String) -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch(String::new());
}
