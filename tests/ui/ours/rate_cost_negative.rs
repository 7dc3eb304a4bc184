use resilience::resilient;

pub static QUOTA: resilience::RateLimit = resilience::RateLimit::new(1, std::time::Duration::ZERO);

#[resilient(retries = 3, rate = QUOTA.cost(-1))]
pub async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {}
