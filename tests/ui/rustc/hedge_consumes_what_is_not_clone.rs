#[resilience::resilient(retries = 0, hedge = 50ms)]
async fn fetch(file: std::fs::File) -> std::io::Result<()> {
    drop(file);
    Ok(())
}

fn main() {}
