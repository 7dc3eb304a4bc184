use resilience::resilient;

pub struct Client;

#[resilient(retries = 2, timeout = 1s)]
impl Client {
    #[resilient]
    pub async fn get(&self) -> Result<(), String> {
        Ok(())
    }

    #[resilient]
    pub fn put(&self) -> Result<(), String> {
        Ok(())
    }
}

fn main() {}
