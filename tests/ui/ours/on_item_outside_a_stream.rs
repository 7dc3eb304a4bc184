#[resilience::resilient(on_item = |_| {})]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
