use resilience::resilient;

#[resilient(retries = 1, timeout = 1s, on_retry = |_, _| {})]
async fn fetch() -> Result<(), String> {
    let count: u8 = "three";
    Err(count.to_string())
}

fn main() {
    let _ = fetch();
}
