use resilience::resilient;

fn zero(_: String, _: &resilience::event::GiveUp) -> u8 {
    0
}

#[resilient(retries = 1, fallback = zero)]
async fn fetch() -> Result<u8, String> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
