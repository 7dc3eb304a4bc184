//! A server that runs as a child process for the length of one test.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

pub struct Server {
    child: Child,
    port: u16,
}

impl Server {
    /// Starts `command`, and waits for it to print `announcement` followed by its port.
    pub fn start(command: &mut Command, announcement: &str) -> Self {
        let child = command.stdout(Stdio::piped()).spawn();
        let child = child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        // Made before the port is known, so that a panic below still ends the child.
        let mut server = Self { child, port: 0 };
        let output = BufReader::new(server.child.stdout.as_mut().unwrap());
        let port = output.lines().map_while(Result::ok).find_map(|line| {
            let (_, rest) = line.split_once(announcement)?;
            rest.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
        });
        server.port = port.unwrap_or_else(|| panic!("{command:?} ended without naming a port"));
        server
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // An error means that the child has already ended.
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
