use resilience::resilient;

#[resilient(retries = 1, timeout = 1s, retry_if = Option::is_none)]
async fn fetch() -> Option<u8> {
    None
}

fn main() {
    let _ = fetch();
}
