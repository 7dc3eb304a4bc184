use resilience::resilient;

#[resilient(retries = 3, rate = (10/s, 100/min))]
pub async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {}
