#[resilience::resilient(blocking, retries = 0, cancel_on = std::future::ready(()))]
fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
