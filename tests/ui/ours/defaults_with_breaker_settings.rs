use resilience::resilient;

pub struct Client;

#[resilient(retries = 2, breaker(failures = 5, open_for = 1s))]
impl Client {
    #[resilient]
    pub async fn get(&self) -> Result<(), String> {
        Ok(())
    }

    #[resilient]
    pub async fn put(&self) -> Result<(), String> {
        Ok(())
    }
}

fn main() {}
