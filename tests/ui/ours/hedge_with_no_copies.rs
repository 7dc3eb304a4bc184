#[resilience::resilient(retries = 0, hedge(after = 50ms, copies = 0))]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
