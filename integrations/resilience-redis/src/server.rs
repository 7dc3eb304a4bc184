//! The connection that all limits on one server and login share.

use crate::link::Link;
use crate::script::{self, Connection, Reply, Request};
use crate::worker::lock;
use redis::{AsyncConnectionConfig, Client, RedisError, RedisResult};
use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

/// The time for making a connection, and for each response. Callers need not wait as long.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Server {
    client: Client,
    /// The process whose worker serves it.
    process: u32,
    /// Held while a connection is made, so that many limits make only one.
    connecting: tokio::sync::Mutex<()>,
    state: Mutex<ServerState>,
}

pub(crate) struct ServerState {
    connection: Option<Connection>,
    connections_made: u64,
    /// Why no limit can use the server. Only the probe talks to it then.
    pub(crate) outage: Option<String>,
    /// How long the last response took. Until the first, it is as long as a connection may take.
    pub(crate) round_trip: Duration,
    pub(crate) has_probe: bool,
    /// The cause in the last warning, which other limits do not repeat.
    pub(crate) warned_of: Option<String>,
    links: Vec<Weak<Link>>,
}

/// What a probe has found.
pub(crate) enum Finding {
    Works,
    /// The server works, but refuses this key.
    BadKey,
    Outage,
}

/// The error is about one key, and the other limits can go on.
fn concerns_one_key(error: &RedisError) -> bool {
    matches!(error.code(), Some("WRONGTYPE" | "NOPERM"))
}

impl Server {
    pub(crate) fn new(client: Client) -> Self {
        let state = ServerState {
            connection: None,
            connections_made: 0,
            outage: None,
            round_trip: TIMEOUT,
            has_probe: false,
            warned_of: None,
            links: Vec::new(),
        };
        Self { client, process: std::process::id(), connecting: ().into(), state: state.into() }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, ServerState> {
        lock(&self.state)
    }

    pub(crate) fn was_left_behind_by_fork(&self) -> bool {
        self.process != std::process::id()
    }

    pub(crate) fn add(&self, link: &Arc<Link>) {
        let links = &mut self.state().links;
        if links.len() == links.capacity() {
            links.retain(|link| link.strong_count() > 0);
            links.reserve(links.len());
        }
        links.push(Arc::downgrade(link));
    }

    pub(crate) fn links(&self) -> Vec<Arc<Link>> {
        self.state().links.iter().filter_map(Weak::upgrade).collect()
    }

    /// After an error, `request` holds what can safely be sent again.
    pub(crate) async fn exchange(&self, key: &str, request: &mut Request) -> Result<Reply, String> {
        let mut outcome = self.send(self.connection().await?, key, request).await;
        // Redis closes a connection that is idle for long, and that is no outage.
        if outcome.as_ref().is_err_and(RedisError::is_connection_dropped) {
            outcome = self.send(self.connection().await?, key, request).await;
        }
        outcome.map_err(|error| self.failed(&error))
    }

    pub(crate) async fn probe(&self, key: &str) -> Finding {
        let _turn = self.connecting.lock().await;
        if self.open_connection().is_none() {
            _ = self.connect().await;
        }
        let Some(mut connection) = self.open_connection() else { return Finding::Outage };
        let Err(error) = in_time(script::probe(&mut connection, key)).await else {
            return Finding::Works;
        };
        self.close_after(&error, &connection);
        if concerns_one_key(&error) { Finding::BadKey } else { Finding::Outage }
    }

    async fn send(
        &self,
        mut over: Connection,
        key: &str,
        request: &mut Request,
    ) -> RedisResult<Reply> {
        // Another task writes to the socket, so what fails without a wait has not been written.
        let (started, mut may_have_left) = (Instant::now(), false);
        let outcome = {
            let mut exchange = pin!(script::exchange(&mut over, key, request));
            in_time(poll_fn(|task| {
                let progress = exchange.as_mut().poll(task);
                may_have_left |= progress.is_pending();
                progress
            }))
            .await
        };
        match &outcome {
            Ok(_) => self.state().round_trip = started.elapsed(),
            Err(error) => {
                self.close_after(error, &over);
                // Tokens must not be given back twice. An error with a code is the server's word that they were not.
                if may_have_left && error.code().is_none() {
                    request.refund = request.refund.min(0.0);
                }
            }
        }
        outcome
    }

    fn open_connection(&self) -> Option<Connection> {
        self.state().connection.clone()
    }

    async fn connection(&self) -> Result<Connection, String> {
        if let Some(connection) = self.open_connection() {
            return Ok(connection);
        }
        let _turn = self.connecting.lock().await;
        if let Some(connection) = self.open_connection() {
            return Ok(connection);
        }
        self.state().outage.clone().map_or(Ok(()), Err)?;
        let connection = self.connect().await.map_err(|error| self.failed(&error))?;
        // The server may have restarted, and then needs to hear what the idle limits remember.
        if connection.number > 1 {
            self.links().iter().for_each(Link::rejoin);
        }
        Ok(connection)
    }

    async fn connect(&self) -> RedisResult<Connection> {
        let client = self.client.clone();
        // A task of its own turns a panic into an error. rustls panics if it has no crypto provider.
        let connecting = tokio::spawn(in_time(async move {
            let without_timeouts = AsyncConnectionConfig::new()
                .set_connection_timeout(None)
                .set_response_timeout(None);
            client.get_multiplexed_async_connection_with_config(&without_timeouts).await
        }));
        let commands = connecting.await.map_err(|panic| io::Error::other(panic.to_string()))??;
        let mut state = self.state();
        state.connections_made += 1;
        let connection = Connection { number: state.connections_made, commands };
        Ok(state.connection.insert(connection).clone())
    }

    /// Even a server that responds may be the wrong one by now, such as a primary that has become a replica.
    fn close_after(&self, error: &RedisError, failed: &Connection) {
        if !concerns_one_key(error) {
            self.state().connection.take_if(|open| open.number == failed.number);
        }
    }

    fn failed(&self, error: &RedisError) -> String {
        let mut state = self.state();
        if concerns_one_key(error) && state.connection.is_some() {
            return error.to_string();
        }
        state.outage.get_or_insert_with(|| error.to_string()).clone()
    }
}

async fn in_time<T>(work: impl Future<Output = RedisResult<T>>) -> RedisResult<T> {
    let timed_out = |_| io::Error::new(ErrorKind::TimedOut, format!("no response in {TIMEOUT:?}"));
    tokio::time::timeout(TIMEOUT, work).await.map_err(timed_out)?
}
