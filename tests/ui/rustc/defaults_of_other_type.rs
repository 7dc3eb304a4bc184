use resilience::resilient;

pub struct Client;

#[resilient(retries = "5".to_owned())]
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
