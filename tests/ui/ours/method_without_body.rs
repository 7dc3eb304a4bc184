use resilience::resilient;

trait Store {
    #[resilient]
    async fn get(&self) -> Result<(), String>;
}

fn main() {}
