#[resilience::resilient(retrier = &mut resilience::Policy::new().start())]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
