#[resilience::resilient(retrier = retrier, policy = resilience::Policy::new())]
async fn fetch(retrier: &mut resilience::Retrier) -> std::io::Result<()> {
    retrier.reset();
    Ok(())
}

fn main() {}
