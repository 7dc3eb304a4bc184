use resilience::resilient;

pub struct Client;

#[resilient(retries = 5)]
impl Client {
    pub async fn get(&self) -> Result<(), String> {
        Ok(())
    }
}

fn main() {}
