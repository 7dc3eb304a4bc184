use resilience::resilient;

#[resilient(retry_on = |_| true, on_retry = |_, _| {}, on_give_up = |_, _| {})]
async fn fetch() -> Option<u8> {
    None
}

fn main() {
    let _ = fetch();
}
