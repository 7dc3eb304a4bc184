use resilience::resilient;

struct Socket;

#[resilient(fresh(socket))]
async fn fetch(mut socket: Socket) -> Result<(), ()> {
    let _unique = &mut socket;
    Ok(())
}

fn main() {
    let _ = fetch(Socket);
}
