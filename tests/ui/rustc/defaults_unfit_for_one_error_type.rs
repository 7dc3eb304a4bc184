use resilience::resilient;

pub struct Client;

#[resilient(retry_on = resilience::transient)]
impl Client {
    #[resilient]
    pub async fn get(&self) -> std::io::Result<()> {
        Ok(())
    }

    #[resilient]
    pub async fn put(&self) -> Result<(), String> {
        Ok(())
    }
}

fn main() {}
