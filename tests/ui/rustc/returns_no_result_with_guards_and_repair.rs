use resilience::resilient;

#[resilient(retries = 1, timeout = 1s, breaker(failures = 1, open_for = 1s), before_retry = async |_| {})]
async fn fetch() -> u8 {
    0
}

fn main() {
    let _ = fetch();
}
