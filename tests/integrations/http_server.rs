//! A loopback server that misbehaves to order, which an HTTP library would not let it do.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

#[derive(Clone)]
pub enum Reply {
    /// A status, and header lines.
    Status(u16, String),
    Raw(&'static str),
    /// Sends this, and then nothing.
    Stall(&'static str),
    Reset,
    Silence,
}

pub fn status(code: u16) -> Reply {
    Reply::Status(code, String::new())
}

pub struct Server {
    pub url: String,
    requests: Arc<AtomicUsize>,
}

impl Server {
    /// Gives these replies in turn, and then 200.
    pub async fn start(script: impl IntoIterator<Item = Reply>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let (script, requests) = (Vec::from_iter(script), Arc::<AtomicUsize>::default());
        let counter = requests.clone();
        tokio::spawn(async move {
            loop {
                let (stream, _) = listener.accept().await.unwrap();
                let reply = script.get(counter.fetch_add(1, SeqCst)).cloned();
                tokio::spawn(serve(stream, reply.unwrap_or(status(200))));
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> usize {
        self.requests.load(SeqCst)
    }
}

async fn serve(mut stream: TcpStream, reply: Reply) -> std::io::Result<()> {
    let mut lines = BufReader::new(&mut stream).lines();
    while lines.next_line().await?.is_some_and(|line| !line.is_empty()) {}
    match reply {
        Reply::Status(code, headers) => {
            let head = format!("HTTP/1.1 {code} X\r\nconnection: close\r\ncontent-length: 2\r\n");
            stream.write_all(format!("{head}{headers}\r\nok").as_bytes()).await
        }
        Reply::Raw(text) => stream.write_all(text.as_bytes()).await,
        Reply::Stall(text) => {
            stream.write_all(text.as_bytes()).await?;
            std::future::pending().await
        }
        Reply::Reset => stream.set_zero_linger(),
        Reply::Silence => std::future::pending().await,
    }
}
