use resilience::resilient;

#[resilient(blocking, retries = 3, rate = quota.cost(2))]
pub fn fetch(quota: &resilience::store::StoredRateLimit) -> Result<(), String> {
    Ok(())
}

fn main() {}
