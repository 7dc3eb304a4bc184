use resilience::resilient;

struct Socket;

impl Socket {
    fn close(self) -> Result<(), ()> {
        Ok(())
    }
}

#[resilient]
async fn fetch(socket: Socket) -> Result<(), ()> {
    socket.close()
}

fn main() {
    let _ = fetch(Socket);
}
