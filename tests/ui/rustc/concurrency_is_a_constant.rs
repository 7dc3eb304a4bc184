use resilience::resilient;

const MOST: usize = 20;

#[resilient(retries = 1, concurrency = MOST)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
