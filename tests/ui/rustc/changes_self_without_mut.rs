struct Batch {
    jobs: Vec<u8>,
}

impl Batch {
    #[resilience::resilient]
    async fn send(self) -> Result<u8, ()> {
        Ok(self.jobs.pop().ok_or(())? + 1)
    }
}

fn main() {
    let _ = Batch { jobs: Vec::new() }.send();
}
