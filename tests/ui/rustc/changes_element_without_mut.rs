struct Job;

#[resilience::resilient(blocking)]
fn send(batches: Vec<Vec<Job>>) -> Result<Job, ()> {
    batches[0].pop().ok_or(())
}

fn main() {
    let _ = send(vec![vec![Job]]);
}
