//! A link to Redis that can be slow or lose replies. Limits behind different relays stand for different processes.

use crate::server::RedisServer;
use resilience_tests::millis;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread::{sleep, spawn};

/// It runs on threads of its own, so it goes on while a test blocks.
pub struct Relay {
    port: u16,
    pub faults: Arc<Faults>,
}

#[derive(Default)]
pub struct Faults {
    /// For each reply, in milliseconds.
    pub delay: AtomicU64,
    /// The connection is closed in place of the next reply.
    pub loses_next_reply: AtomicBool,
    pub connections: AtomicU64,
}

impl Relay {
    pub fn to(server: &RedisServer, delay: u64) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let faults = Arc::new(Faults { delay: delay.into(), ..Faults::default() });
        let relay = Self { port: listener.local_addr().unwrap().port(), faults: faults.clone() };
        let port = server.port;
        spawn(move || {
            for client in listener.incoming().flatten() {
                faults.connections.fetch_add(1, SeqCst);
                let Ok(server) = TcpStream::connect(("127.0.0.1", port)) else { continue };
                let (from, to, faults) =
                    (client.try_clone().unwrap(), server.try_clone().unwrap(), faults.clone());
                spawn(move || forward(&from, &to, &Faults::default()));
                spawn(move || forward(&server, &client, &faults));
            }
        });
        relay
    }

    pub fn client(&self) -> redis::Client {
        redis::Client::open(self.url()).unwrap()
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }
}

fn forward(mut from: &TcpStream, mut to: &TcpStream, faults: &Faults) {
    let mut buffer = [0; 8192];
    _ = to.set_nodelay(true);
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        sleep(millis(faults.delay.load(SeqCst)));
        if faults.loses_next_reply.swap(false, SeqCst) || to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
