//! One thread talks to Redis for all limits. So a limit can be made anywhere, outlives any runtime of the
//! program's, and never takes a busy executor for a slow Redis.

use crate::server::Server;
use redis::Client;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use tokio::runtime::{Builder, Runtime};

static WORKER: Mutex<Option<Worker>> = Mutex::new(None);

struct Worker {
    /// A `fork` leaves the thread behind, so the child needs a worker of its own.
    process: u32,
    /// Never dropped, since that would wait for the thread.
    runtime: &'static Runtime,
    servers: HashMap<Login, Weak<Server>>,
}

/// What two clients must have in common to share a connection.
#[derive(PartialEq, Eq, Hash)]
struct Login {
    /// As text, since only that shows a client's certificate.
    address: String,
    database: i64,
    user: Option<String>,
    password: Option<String>,
}

impl Login {
    fn of(client: &Client) -> Self {
        let info = client.get_connection_info();
        let settings = info.redis_settings();
        Self {
            address: format!("{:?}", info.addr()),
            database: settings.db(),
            user: settings.username().map(str::to_owned),
            password: settings.password().map(str::to_owned),
        }
    }
}

impl Worker {
    fn start() -> Self {
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(1).thread_name("resilience-redis").enable_io().enable_time();
        let runtime = builder.build().expect("the system refused a thread for `resilience-redis`");
        Self {
            process: std::process::id(),
            runtime: Box::leak(runtime.into()),
            servers: HashMap::new(),
        }
    }
}

pub(crate) fn for_client(client: Client) -> (&'static Runtime, Arc<Server>) {
    let mut worker = lock(&WORKER);
    worker.take_if(|worker| worker.process != std::process::id());
    let Worker { runtime, servers, .. } = worker.get_or_insert_with(Worker::start);
    let login = Login::of(&client);
    let server = servers.get(&login).and_then(Weak::upgrade).unwrap_or_else(|| {
        let server = Arc::new(Server::new(client));
        servers.retain(|_, server| server.strong_count() > 0);
        servers.insert(login, Arc::downgrade(&server));
        server
    });
    (runtime, server)
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
