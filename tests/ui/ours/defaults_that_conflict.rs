use resilience::resilient;

pub struct Client;

#[resilient(retry_on = |_| true, retry_if = |_| true)]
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
