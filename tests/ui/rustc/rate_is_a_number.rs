use resilience::resilient;

#[resilient(retries = 3, rate = per_second)]
pub async fn fetch(per_second: u32) -> Result<(), String> {
    Ok(())
}

fn main() {}
