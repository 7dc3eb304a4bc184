#[resilience::resilient(retries = 0, hedge = 50ms, keep(count))]
async fn fetch(mut count: u8) -> std::io::Result<u8> {
    count += 1;
    Ok(count)
}

fn main() {}
