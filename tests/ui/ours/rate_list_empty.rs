use resilience::resilient;

#[resilient(retries = 3, rate = [])]
pub async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {}
