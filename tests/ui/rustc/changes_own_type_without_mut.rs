struct Queue(Vec<u8>);

impl Queue {
    fn iter(&mut self) -> Result<u8, ()> {
        self.0.pop().ok_or(())
    }
}

#[resilience::resilient]
async fn send(queue: Queue) -> Result<u8, ()> {
    Ok(queue.iter()? + 1)
}

fn main() {
    let _ = send(Queue(Vec::new()));
}
