struct Job;

impl Job {
    fn iterations(&self) -> u32 {
        1
    }

    fn send(self, _: u32) -> Result<(), ()> {
        Ok(())
    }
}

#[resilience::resilient(state(n = job.iterations()))]
async fn run(job: Job) -> Result<(), ()> {
    job.send(n)
}

fn main() {}
