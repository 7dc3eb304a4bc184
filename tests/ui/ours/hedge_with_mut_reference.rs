#[resilience::resilient(retries = 0, hedge = 50ms)]
async fn fetch(seen: &mut Vec<u8>) -> std::io::Result<()> {
    seen.push(1);
    Ok(())
}

fn main() {}
