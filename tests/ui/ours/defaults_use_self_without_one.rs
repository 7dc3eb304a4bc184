use resilience::resilient;

pub struct Client {
    retries: u32,
}

#[resilient(retries = self.retries)]
impl Client {
    #[resilient]
    pub async fn get(&self) -> Result<(), String> {
        Ok(())
    }

    #[resilient]
    pub async fn put() -> Result<(), String> {
        Ok(())
    }
}

fn main() {}
