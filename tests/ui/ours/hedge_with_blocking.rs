#[resilience::resilient(blocking, retries = 0, hedge = 50ms)]
fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
