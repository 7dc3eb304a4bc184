use resilience::resilient;

#[resilient]
async fn connect(addr: impl tokio::net::ToSocketAddrs) -> std::io::Result<()> {
    tokio::net::TcpStream::connect(addr).await.map(drop)
}

fn main() {
    let _ = connect("");
}
