#[resilience::resilient(cancel_on = std::future::ready(()))]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
