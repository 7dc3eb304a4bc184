#[resilience::resilient(hedge = 50ms)]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
