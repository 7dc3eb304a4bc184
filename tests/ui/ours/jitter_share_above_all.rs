#[resilience::resilient(jitter = 120%)]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
