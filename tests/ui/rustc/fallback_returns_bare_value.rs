use resilience::resilient;

#[resilient(retries = 1, fallback = |_, _| 0)]
async fn fetch() -> Result<u8, String> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
