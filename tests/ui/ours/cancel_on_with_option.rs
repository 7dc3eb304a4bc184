use resilience::resilient;

#[resilient(retries = 2, cancel_on = std::future::pending::<()>())]
async fn fetch() -> Option<u8> {
    None
}

fn main() {
    let _ = fetch();
}
