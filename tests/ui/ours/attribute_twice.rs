use resilience::resilient;

#[resilient(retries = 3)]
#[resilient(retries = 0, timeout = 1s)]
async fn fetch(path: String) -> Result<(), String> {
    Err(path)
}

fn main() {
    let _ = fetch(String::new());
}
