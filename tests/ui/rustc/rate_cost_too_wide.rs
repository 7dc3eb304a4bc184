use resilience::resilient;

pub static QUOTA: resilience::RateLimit = resilience::RateLimit::new(1, std::time::Duration::ZERO);

#[resilient(retries = 3, rate = QUOTA.cost(prompt.len()))]
pub async fn fetch(prompt: &str) -> Result<(), String> {
    Ok(())
}

fn main() {}
