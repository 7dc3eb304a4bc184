//! A `redis-server` of one's own on loopback, which saves nothing and ends when it is dropped.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

pub struct RedisServer {
    pub port: u16,
    flags: Vec<String>,
    process: Child,
    folder: tempfile::TempDir,
}

impl RedisServer {
    pub fn start() -> Self {
        Self::start_with("")
    }

    /// The flags are separated by spaces.
    pub fn start_with(flags: &str) -> Self {
        let (port, folder) = (free_port(), tempfile::tempdir().unwrap());
        let flags = Vec::from_iter(flags.split_whitespace().map(str::to_owned));
        Self { port, process: spawn(port, &flags, &folder), flags, folder }
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn client(&self) -> redis::Client {
        redis::Client::open(self.url()).unwrap()
    }

    /// Runs one command, whose words are separated by spaces, on a connection of its own.
    pub fn run<T: redis::FromRedisValue>(&self, command: &str) -> T {
        let words = Vec::from_iter(command.split(' '));
        redis::cmd(words[0]).arg(&words[1..]).query(&mut self.client()).unwrap()
    }

    pub fn kill(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }

    pub fn start_again(&mut self) {
        self.process = spawn(self.port, &self.flags, &self.folder);
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn spawn(port: u16, flags: &[String], folder: &tempfile::TempDir) -> Child {
    let mut process = Command::new("redis-server")
        .args(["--bind", "127.0.0.1", "--save", "", "--port", &port.to_string()])
        .args(flags)
        .current_dir(folder)
        .stdout(Stdio::null())
        .spawn()
        .expect("`redis-server` must be installed");
    while TcpStream::connect(("127.0.0.1", port)).is_err() {
        assert_eq!(process.try_wait().unwrap(), None, "`redis-server` has ended");
        std::thread::sleep(Duration::from_millis(5));
    }
    process
}
