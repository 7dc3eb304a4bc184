use resilience::resilient;

struct Socket;

impl Socket {
    #[resilient]
    async fn finish(self) -> Result<Self, ()> {
        Ok(self)
    }
}

fn main() {
    let _ = Socket.finish();
}
